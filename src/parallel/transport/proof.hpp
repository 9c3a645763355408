#pragma once

#include "parallel/transport/transport.hpp"

namespace curlew::parallel {

/// Sends test messages of every size over each link, and drops the links where either end finds one wrong.
/// All ranks must call it. `distrusts_pointers` guards against a library that takes GPU buffers for host
/// memory.
void prove(Transport& transport, device::Device& device, const Communicator& ranks, bool distrusts_pointers);

}  // namespace curlew::parallel

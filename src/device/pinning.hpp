#pragma once

#include <cstddef>
#include <memory>

namespace curlew::device::gpu {

/// The same memory, within reach of a GPU's asynchronous copies for as long as the result is held. Null if it
/// is null, or if the driver refuses.
std::shared_ptr<char> pinned(const std::shared_ptr<char>& memory, std::size_t bytes);

}  // namespace curlew::device::gpu

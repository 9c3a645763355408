#pragma once

#include "core/log.hpp"
#include "parallel/transport/transport.hpp"
#include "parallel/transport/transport_kind.hpp"

namespace curlew::parallel {

struct Transports {
  /// Those that this rank uses, the fastest first. All ranks must call them in this order.
  std::vector<std::unique_ptr<Transport>> own;
  /// Those that any pair of ranks uses.
  std::vector<TransportKind> kinds;
};

/// Gives each link the fastest transport that both its ends allow, and that passes a test. All ranks must
/// call it. If a link is left without one, they all throw an error that cites the choice.
Transports choose_transports(const TransportSetup& setup, const TransportChoice& choice, Log& log);

/// Why the kernels of this rank should not wait for other ranks, if they should not.
std::optional<std::string> obstacle_to_waiting_kernels(const device::Device& device);

}  // namespace curlew::parallel

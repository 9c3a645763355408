#pragma once

#include <string>
#include <vector>

#include "core/error.hpp"

namespace curlew::parallel {

/// The ways in which two ranks exchange their halo, the fastest first.
enum class TransportKind {
  peer,  ///< stores into each other's memory, within a node
  nccl,
  mpi,  ///< MPI on the device's own buffers
  host  ///< MPI on copies in the host's memory
};
inline const std::vector<std::string> transport_names{"peer", "nccl", "mpi", "host"};

/// The transports that a rank may use.
struct TransportChoice {
  std::vector<TransportKind> allowed;  ///< if empty, all that suit the machine
  Origin origin;
};

}  // namespace curlew::parallel

#include <stdexcept>

#include "parallel/transport/transport.hpp"

namespace curlew::parallel {

std::optional<std::string> nccl_obstacle() { return "this build has no NCCL"; }

std::unique_ptr<Transport> make_nccl_transport(const TransportSetup& /*setup*/) {
  throw std::logic_error("this build has no NCCL");
}

}  // namespace curlew::parallel

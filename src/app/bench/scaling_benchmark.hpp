#pragma once

#include <filesystem>

#include "core/log.hpp"
#include "device/device.hpp"
#include "dg/space/scheme.hpp"
#include "parallel/communicator.hpp"

namespace curlew::app {

/// An exchange with nothing to hide it: packing, sending, waiting and unpacking.
struct ExchangeCost {
  std::string transports;  ///< all that the ranks used, joined by +
  double bytes;            ///< the most that a rank sends
  double seconds;
};

struct ScalingPoint {
  int ranks;
  std::int64_t tetrahedra;
  double stage_seconds;
  double efficiency;  ///< the rate of each rank, over that of one alone
};

struct ScalingResult {
  dg::Scheme scheme;
  std::vector<ExchangeCost> exchanges;
  std::vector<ScalingPoint> strong, weak;
};

/// Times each transport that works here, and a stage on 1, 2, 4 and up to all ranks. Strong scaling is on the
/// file's mesh, if there is one. There must be several ranks, and all must call it.
ScalingResult time_scaling(const dg::Scheme& scheme, const std::filesystem::path& mesh_file,
                           device::Device& device, const parallel::Communicator& ranks, Log& log);

}  // namespace curlew::app

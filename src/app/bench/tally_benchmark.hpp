#pragma once

#include "device/device.hpp"
#include "dg/space/scheme.hpp"
#include "parallel/communicator.hpp"

namespace curlew::app {

/// A rate over all ranks, counting kernel time only.
struct TallyRate {
  std::string cells;  ///< "grid" or "tetrahedra"
  std::int64_t cell_count;
  dg::Precision precision;
  bool has_errors;
  double crossings_per_second, crossings_per_segment;
};

/// Segments between random points of a cube, four to a history; on a grid and on tetrahedra, without errors
/// and with. All ranks must call it.
std::vector<TallyRate> time_tallies(dg::Precision precision, device::Device& device,
                                    const parallel::Communicator& ranks);

}  // namespace curlew::app

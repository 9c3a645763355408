#pragma once

#include "device/device.hpp"
#include "dg/space/scheme.hpp"
#include "parallel/communicator.hpp"

namespace curlew::app {

/// The PIC rate over all ranks, timed over the whole time loop, including the field updates.
struct CoupledRate {
  dg::Precision precision;
  bool is_two_way;
  std::int64_t particles;
  double particle_steps_per_second;
};

/// A periodic box of electrons at 10 keV, 100 to an element of order 3. All ranks must call it.
CoupledRate time_coupled_particles(dg::Precision precision, bool is_two_way, device::Backend backend,
                                   const parallel::Communicator& ranks);

}  // namespace curlew::app

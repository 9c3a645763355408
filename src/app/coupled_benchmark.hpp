#pragma once

#include "device/device.hpp"
#include "maxwell/scheme.hpp"
#include "parallel/communicator.hpp"

namespace curlew {

/// The PIC rate over all ranks, timed over the whole time loop, including the field updates.
struct CoupledRate {
  Precision precision;
  bool is_two_way;
  std::int64_t particles;
  double particle_steps_per_second;
};

/// A periodic box of electrons at 10 keV, 100 to an element of order 3. All ranks must call it.
CoupledRate time_coupled_particles(Precision precision, bool is_two_way, Backend backend,
                                   const Communicator& ranks);

}  // namespace curlew

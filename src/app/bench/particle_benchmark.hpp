#pragma once

#include "device/device.hpp"
#include "dg/space/scheme.hpp"
#include "parallel/communicator.hpp"
#include "particles/fields/applied_fields.hpp"

namespace curlew::app {

/// A rate over all ranks, counting kernel time only.
struct ParticleRate {
  std::string task;
  dg::Precision precision;
  double items_per_second;  ///< particles, or converged fits
  std::optional<double> steps_per_second;
};

/// A solenoid of 2 T and 3.5 m, as a map of 81 × 401 nodes an inch apart.
particles::AppliedFields model_solenoid();

/// Pions through the model solenoid. All ranks must call each.
ParticleRate time_swims(dg::Precision precision, device::Device& device, const parallel::Communicator& ranks);
/// Rigid four-site water in a uniform E, with a bath.
ParticleRate time_clusters(dg::Precision precision, device::Device& device,
                           const parallel::Communicator& ranks);
/// Tracks in the model chamber, inside that solenoid.
ParticleRate time_fits(dg::Precision precision, device::Device& device, const parallel::Communicator& ranks);

}  // namespace curlew::app

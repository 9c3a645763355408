#pragma once

#include "device/device.hpp"
#include "dg/space/scheme.hpp"
#include "parallel/communicator.hpp"

namespace curlew::app {

/// A rate over all ranks, counting kernel time only.
struct ParticleRate {
  std::string task;
  std::string variant;  ///< empty for the plainest case
  dg::Precision precision;
  double items_per_second;  ///< particles, or converged fits
  std::optional<double> steps_per_second;
};

/// Pions through a model solenoid, as maps of each kind. All ranks must call each.
std::vector<ParticleRate> time_swims(dg::Precision precision, device::Device& device,
                                     const parallel::Communicator& ranks);
/// Rigid four-site water in a uniform E, with a bath.
std::vector<ParticleRate> time_clusters(dg::Precision precision, device::Device& device,
                                        const parallel::Communicator& ranks);
/// Tracks in the model chamber, inside that solenoid, without material and with.
std::vector<ParticleRate> time_fits(dg::Precision precision, device::Device& device,
                                    const parallel::Communicator& ranks);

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

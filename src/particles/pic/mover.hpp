#pragma once

#include "monitors/time_grid.hpp"
#include "particles/container/particle_container.hpp"
#include "particles/container/pic_setup.hpp"
#include "particles/push/live_screens.hpp"
#include "particles/push/live_tally.hpp"
#include "particles/push/particle_operations.hpp"

namespace curlew::particles {

struct MigrationView;

/// Launches the PIC kernels in the solver's precision: field gather, particle push and current deposition.
/// Each call queues its work on the device.
class Mover : Immovable {
 public:
  virtual ~Mover() = default;

  /// Takes the initial fields, and deposits the initial particles' current.
  virtual void start() = 0;
  /// Takes the fields after the solver has made this step.
  virtual void begin_step(std::int64_t step) = 0;
  /// Pushes the container's particles from index `first` on to the end of the step.
  virtual void push(int first) = 0;
  /// Takes the leavers to their new ranks, and on to the end of the step. All ranks must call it.
  virtual void migrate(const MigrationView& view) = 0;
  /// Corrects the fields for the difference between the predicted and the deposited current.
  virtual void end_step() = 0;
  /// Takes the fields again, if something has changed them since.
  virtual void refresh_fields() = 0;
  /// Looks at the faces and places of some particles on the device, which need not be in the container.
  virtual void probe(std::span<const MeshParticle> sites, bool needs_the_field, WallProbe* probes) const = 0;
  /// Throws if the particles have missed a saved mode. It is collective, and follows the last step.
  virtual void conclude() const = 0;

  /// The solver's state must come first, and `step` must have ended.
  virtual void serialize(const checkpoint::State& state, std::int64_t step) = 0;

  /// Waits for samples, in any order, of the particles of the flagged kinds whose ids are multiples of
  /// `id_step`.
  virtual std::vector<ParticleSample> sample(const std::vector<std::uint8_t>& takes,
                                             std::int64_t id_step) = 0;
};

/// `tallies` and `screens` lie in device memory.
std::unique_ptr<Mover> make_mover(const PicSetup& setup, const monitors::TimeGrid& grid,
                                  const ParticleContainer& particles, std::span<const LiveTally> tallies,
                                  std::span<const LiveScreens> screens);

}  // namespace curlew::particles

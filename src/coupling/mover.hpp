#pragma once

#include "coupling/particle_store.hpp"
#include "maxwell/solver.hpp"
#include "monitors/time_grid.hpp"
#include "particles/applied_fields.hpp"
#include "physics/live_tally.hpp"
#include "physics/particle_operations.hpp"

#include "checkpoint/state.hpp"

namespace curlew {

/// The kernels between one rank's particles and its fields, in the solver's precision. Each call queues its
/// work.
class Mover : Immovable {
 public:
  struct Parts {
    Solver& solver;
    const SwimSettings& swim;
    const AppliedFields& applied;
    TimeGrid grid;
    ParticleStore& store;
    const ParticleKind* kinds;           ///< on the device
    std::span<const LiveTally> tallies;  ///< likewise
    bool has_currents;
  };

  virtual ~Mover() = default;

  /// With the initial fields and particles.
  virtual void start() = 0;
  /// After the solver has taken this step.
  virtual void begin_step(std::int64_t step) = 0;
  /// Takes the store's particles from `first` on to the step's end.
  virtual void push(int first) = 0;
  /// Gives the fields the true currents.
  virtual void end_step() = 0;
  /// After the last step. Throws if the particles have missed a saved mode. All ranks must call it.
  virtual void conclude() const = 0;

  /// After the solver's, once this step has ended.
  virtual void keep(const State& state, std::int64_t step) = 0;

  /// Waits for those whose kinds it takes, and whose ids are multiples of `id_step`. They come in no order.
  virtual std::vector<ParticleSighting> sight(const std::vector<std::uint8_t>& takes,
                                              std::int64_t id_step) = 0;
};

std::unique_ptr<Mover> make_mover(const Mover::Parts& parts);

}  // namespace curlew

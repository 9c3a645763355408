// The seam for whatever adds particles during a run.
#pragma once

#include "particles/pic/mover.hpp"

namespace curlew::particles {

/// All that it refers to outlives the process.
struct ProcessSetup {
  const PicSetup& pic;
  const Kinds& kinds;
  const monitors::TimeGrid& grid;
  int set;  ///< of which the process is the source, or -1
};

/// What a step has left, once its particles are sorted.
struct StepEvents {
  std::int64_t step;
  std::span<const MeshParticle> ended;                    ///< since the last step
  std::span<const MeshParticle> ended_on_device, flying;  ///< both in device memory
  const ParticleKind* kinds;                              ///< likewise
  std::span<const double> weights;                        ///< in flight, by kind, over all ranks
  std::int64_t next_id;                                   ///< which the step's first new particle will get
  const Mover& mover;
};

/// A particle process. All ranks make each call.
class Process : Immovable {
 public:
  /// The key of a particle that another has caused is this times its parent's id, plus its own number.
  static constexpr int most_children = 8;

  virtual ~Process() = default;

  /// Adds to `births`, which holds those of the earlier processes. In place of an id, each has a key that is
  /// unique within the process, the step and its kind, and does not depend on the ranks. A particle must
  /// start on a wall, so that Gauss's law needs no field for it.
  virtual void act(const StepEvents& events, std::vector<MeshParticle>& births) = 0;

  virtual void serialize(const checkpoint::State& /*state*/) {}
  /// Writes any results of its own, at the run's end.
  virtual void write(const std::filesystem::path& /*folder*/) {}
};

}  // namespace curlew::particles

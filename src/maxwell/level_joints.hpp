#pragma once

#include <array>
#include <vector>

#include "maxwell/halo_exchange.hpp"
#include "maxwell/operator_data.hpp"
#include "physics/level_joint.hpp"

namespace curlew {

/// The faces across which one time level sees the next finer or coarser one. It sees them through ghosts,
/// which hold what the neighbours would have had if they took its own steps.
template <class T>
class LevelJoints {
 public:
  enum class Neighbours { finer, coarser };

  /// Takes its ghosts from the halo, and links its faces to them.
  LevelJoints(const Discretisation& space, int level, Neighbours neighbours, OperatorData<T>& op,
              HaloExchange<T>& exchange);

  /// Which stage the level is in, and whether coarser neighbours are in theirs too. If they are not, they
  /// have ended a step of which this is the second half.
  struct Phase {
    int stage;
    bool is_in_step;
  };

  // Each queues ghosts: from the neighbours' fields, or from those that have arrived from other ranks.
  void blend_own(Phase phase, FieldView<const T> neighbours) const { blend(own_, phase, neighbours); }
  void blend_arrived(Phase phase) const;

 private:
  /// For each stage, the weights of the neighbour's traces.
  using Blend = std::array<std::array<double, traces_per_step>, traces_per_step>;

  struct Faces {
    Buffer<JointFace> sources;
    Buffer<EH<T>> traces;
    int first_slot = 0;
  };

  void blend(const Faces& faces, Phase phase, FieldView<const T> from) const;

  Device* device_;
  const HaloExchange<T>* exchange_;
  OperatorView<T> op_;
  Blend in_step_{}, in_second_half_{};
  Faces own_, arrived_;
};

}  // namespace curlew

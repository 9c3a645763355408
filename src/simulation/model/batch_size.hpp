// How the turns of a run are shared: among groups of ranks, and among the columns of each group's batch.
#pragma once

#include <optional>

#include "simulation/model/scaling_model.hpp"

namespace curlew::simulation {

/// The work of a run with turns, and what limits its sharing.
struct TurnWork {
  const mesh::MeshOutline& mesh;
  device::Backend backend;
  int order;
  int turns;
  std::optional<int> batch;  ///< the case's own choice
  int most_columns;          ///< that fit in the memory of all ranks
};

/// How many turns each of so many groups advances at once.
int choose_batch_size(const TurnWork& work, int ranks, int groups);

struct Grouping {
  int groups;
  double seconds;  ///< by the model, for a step of every turn
};

/// The fastest way to split the ranks into at most `most_groups` equal groups.
Grouping best_grouping(const TurnWork& work, const ScalingModel& model, int ranks, int most_groups);

struct WorthwhileGpus {
  int count;
  double speed_up;  ///< over one
};

/// The largest power of two that keeps the parallel efficiency above 70%.
WorthwhileGpus worthwhile_gpus(const TurnWork& work, const ScalingModel& model);

}  // namespace curlew::simulation

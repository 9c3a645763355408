#include "simulation/model/batch_size.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "dg/cfl/time_levels.hpp"
#include "element/node_counts.hpp"

namespace curlew::simulation {
namespace {

/// With this many nodes in a stage, a GPU spends under a twentieth of its time on the launches.
constexpr double nodes_that_fill_a_gpu = 6e6;

int columns_that_fill_a_gpu(const TurnWork& work, int ranks) {
  constexpr double most_columns = 64;
  // With LTS, most stages have only the finest levels.
  const double elements = std::ldexp(dg::updates_per_stage(work.mesh), 1 - work.mesh.level_count()) / ranks;
  return static_cast<int>(std::min(
      std::ceil(nodes_that_fill_a_gpu / (elements * element::nodes_per_element(work.order))), most_columns));
}

}  // namespace

int choose_batch_size(const TurnWork& work, int ranks, int groups) {
  const int turns = groups_of(groups, work.turns);
  if (work.batch) return std::min(*work.batch, turns);
  // One column keeps a CPU busy, and more would only push it out of the cache.
  if (work.backend == device::Backend::cpu) return 1;
  const int most = std::clamp(work.most_columns / groups, 1, columns_that_fill_a_gpu(work, ranks / groups));
  // An idle column costs as much as any other, so the passes share the turns evenly.
  return groups_of(groups_of(most, turns), turns);
}

Grouping best_grouping(const TurnWork& work, const ScalingModel& model, int ranks, int most_groups) {
  // Groups take more memory. They also wait for their slowest turn, which a CPU without them does not.
  const double least_gain = work.backend == device::Backend::cpu ? 1.3 : 1.1;
  Grouping best{1, Bounds::infinity};
  for (int groups = 1; groups <= std::min({ranks, most_groups, work.turns}); ++groups) {
    const int columns = choose_batch_size(work, ranks, groups);
    if (ranks % groups != 0 || (groups > 1 && std::min(groups * columns, work.turns) > work.most_columns)) {
      continue;
    }
    const double seconds =
        groups_of(groups * columns, work.turns) * model.step_seconds(work.mesh, ranks / groups, columns);
    if (least_gain * seconds < best.seconds) best = {groups, seconds};
  }
  return best;
}

WorthwhileGpus worthwhile_gpus(const TurnWork& work, const ScalingModel& model) {
  constexpr double least_efficiency = 0.7;
  constexpr int most = 1 << 14;
  const double alone = best_grouping(work, model, 1, 1).seconds;
  WorthwhileGpus best{1, 1};
  for (int count = 2; count <= most; count *= 2) {
    const double speed_up = alone / best_grouping(work, model, count, count).seconds;
    if (speed_up >= least_efficiency * count) best = {count, speed_up};
  }
  return best;
}

}  // namespace curlew::simulation

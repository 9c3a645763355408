#include "simulation/model/batch_size.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "dg/cfl/time_levels.hpp"

namespace curlew::simulation {
namespace {

/// With this many nodes in a stage, a GPU spends under a twentieth of its time on the launches.
constexpr double nodes_that_fill_a_gpu = 6e6;

int columns_that_fill_a_gpu(const dg::Discretisation& space) {
  constexpr double most_columns = 64;
  const mesh::MeshOutline& mesh = space.part.outline;
  // With LTS, most stages have only the finest levels.
  const double elements =
      std::ldexp(dg::updates_per_stage(mesh), 1 - mesh.level_count()) / space.ranks.size();
  return static_cast<int>(
      std::min(std::ceil(nodes_that_fill_a_gpu / (elements * space.element.node_count())), most_columns));
}

}  // namespace

int choose_batch_size(const CaseSettings& settings, int turns, const dg::Discretisation& space,
                      const std::vector<config::SinkSize>& sinks, const MemoryRoom& room) {
  if (turns <= 1) return 1;
  if (settings.solver.batch) return std::min(*settings.solver.batch, turns);
  // One column keeps a CPU busy, and more would only push it out of the cache.
  if (space.device.backend() == device::Backend::cpu) return 1;
  const int most = std::min(columns_that_fill_a_gpu(space),
                            room.columns_that_fit(settings, space.part, space.media, space.scheme, sinks));
  // An idle column costs as much as any other, so the passes share the turns evenly.
  return groups_of(groups_of(most, turns), turns);
}

}  // namespace curlew::simulation

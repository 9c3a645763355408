#pragma once

#include "dg/space/media.hpp"
#include "mesh/topology/mesh.hpp"

namespace curlew::dg {

/// What a stage costs beside its elements, in element updates.
struct LaunchCosts {
  double global = 0;               ///< without LTS
  double finest = 0, coarser = 0;  ///< for each level that is due
};

struct LevelRequest {
  int order;
  bool is_forced;  ///< whether to use LTS even if it is no faster
  LaunchCosts launches;
  double head_start;                       ///< the speed-up of global steps by an integrator that LTS lacks
  double longest_step = Bounds::infinity;  ///< the limit from sources and monitors, in seconds
  bool ends_at_the_median = false;         ///< whether no step may be longer than a typical element's own
};

/// Sorts the elements into levels for local time stepping (LTS), if that is faster. Call it after adding all
/// partition constraints. The levels do not depend on the partition. Returns the factor saved in updates.
double assign_time_levels(const Media& media, const LevelRequest& request, mesh::Mesh& mesh);

/// The number of element updates in the whole mesh during one stage of the coarsest level.
double updates_per_stage(const mesh::MeshOutline& mesh);

}  // namespace curlew::dg

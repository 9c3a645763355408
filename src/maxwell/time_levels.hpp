#pragma once

#include "maxwell/media.hpp"
#include "mesh/mesh.hpp"

namespace curlew {

struct LevelRequest {
  int order;
  bool is_forced;                          ///< whether levels are wanted even if they do not pay
  double launch_cost;                      ///< of a kernel, in updates of an element
  double head_start;                       ///< of global steps, from an integrator that levels cannot use
  double longest_step = Bounds::infinity;  ///< that the sources and monitors allow, in seconds
};

/// Sorts the elements of a graded mesh into time levels, if that pays. It must follow all bonds. The levels
/// do not depend on the partition. Returns how many times fewer updates they take for the same time.
double assign_time_levels(const Media& media, const LevelRequest& request, Mesh& mesh);

/// How often each element is updated in a stage of the coarsest level, summed over the mesh.
double updates_per_stage(const MeshOutline& mesh);

}  // namespace curlew

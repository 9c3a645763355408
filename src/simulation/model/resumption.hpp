#pragma once

#include <cstdint>
#include <vector>

#include "checkpoint/state.hpp"
#include "dg/space/scheme.hpp"
#include "mesh/topology/fingerprint.hpp"
#include "monitors/time_grid.hpp"

namespace curlew::simulation {

/// What a run has decided, and how far it has got. A resumed run restores it before building its parts, since
/// another backend or rank count would decide differently.
struct Resumption {
  mesh::MeshFingerprint mesh{};
  dg::IntegratorKind integrator{};
  dg::WallLadder wall_ladder{};
  monitors::TimeGrid grid{};
  std::int64_t pass = 0;  ///< the port that is being driven, counted from 0
  std::int64_t steps_of_earlier_passes = 0;
  std::int64_t instant = 0;
  /// Pairs of a global element number and its LTS level, if there are levels. Any rank may hold any pair.
  std::vector<std::array<std::int32_t, 2>> levels;

  void serialize(const checkpoint::State& state) {
    state.common("mesh", mesh);
    state.common("plan", integrator, grid, pass, steps_of_earlier_passes, instant);
    if (state.version() >= 2) state.common("wall_ladder", wall_ladder.rungs, wall_ladder.spacing);
    state.anywhere("levels", levels);
  }
};

}  // namespace curlew::simulation

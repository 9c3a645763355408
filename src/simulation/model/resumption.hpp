#pragma once

#include "checkpoint/state.hpp"
#include "dg/space/scheme.hpp"
#include "em/terminations/port_model.hpp"
#include "mesh/topology/fingerprint.hpp"
#include "monitors/time_grid.hpp"

namespace curlew::simulation {

/// An element to which the edge correction has given factors.
struct CorrectedElement {
  std::int32_t number;  ///< the global one
  mesh::MediumFactors factors;

  friend void serialize(auto& archive, CorrectedElement& own) { archive(own.number, own.factors); }
};

/// What a run has decided, and how far it has got. A resumed run restores it before building its parts, since
/// another backend or rank count would decide differently.
struct Resumption {
  mesh::MeshFingerprint mesh{};
  dg::IntegratorKind integrator{};
  dg::WallLadder wall_ladder{};
  monitors::TimeGrid grid{};
  int columns = 1;        ///< the turns in each pass, over all groups of ranks
  std::int64_t pass = 0;  ///< counted from 0
  std::int64_t steps_of_earlier_passes = 0;
  std::int64_t instant = 0;
  /// Pairs of a global element number and its LTS level, if there are levels. Any rank may hold any pair.
  std::vector<std::array<std::int32_t, 2>> levels;
  /// Any rank may hold any of these. A run that began in format 1 has none.
  std::vector<CorrectedElement> corrected;
  bool has_ports = false;  ///< which the case tells, before a checkpoint is read
  std::vector<em::PortModel> ports;

  void serialize(const checkpoint::State& state) {
    state.common("mesh", mesh);
    state.common("plan", integrator, grid, pass, steps_of_earlier_passes, instant);
    if (state.version() >= 2) state.common("wall_ladder", wall_ladder.rungs, wall_ladder.spacing);
    if (state.version() >= 2) state.common("columns", columns);
    state.anywhere("levels", levels);
    if (state.version() >= 2) state.anywhere("corrected_elements", corrected);
    if (state.version() >= 2 && has_ports) state.common("ports", ports);
  }
};

}  // namespace curlew::simulation

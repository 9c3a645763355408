#pragma once

#include "dg/time/solver.hpp"
#include "particles/fields/applied_fields.hpp"
#include "particles/settings.hpp"
#include "tally/settings.hpp"

namespace curlew::particles {

/// What the parts of a particle-in-cell (PIC) run share. All that it refers to must outlive them.
struct PicSetup {
  const std::vector<ParticleSettings>& sets;
  const SwimSettings& swim;
  const AppliedFields& applied;
  const std::vector<tally::TallySettings>& tallies;
  std::uint64_t seed;
  bool is_two_way;  ///< whether any set's current drives the field
  dg::Solver& solver;
  Log& log;
  const dg::Discretisation& space = solver.space();
};

}  // namespace curlew::particles

#pragma once

#include "maxwell/solver.hpp"
#include "particles/applied_fields.hpp"
#include "particles/settings.hpp"
#include "tally/settings.hpp"

namespace curlew {

/// What the parts of a particle-in-cell (PIC) run share. All that it refers to must outlive them.
struct PicSetup {
  const std::vector<ParticleSettings>& sets;
  const SwimSettings& swim;
  const AppliedFields& applied;
  const std::vector<TallySettings>& tallies;
  std::uint64_t seed;
  bool is_two_way;  ///< whether any set's current drives the field
  Solver& solver;
  Log& log;
  const Discretisation& space = solver.space();
};

}  // namespace curlew

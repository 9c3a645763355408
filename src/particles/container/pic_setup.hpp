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
  AppliedFields& applied;  ///< which the start tunes to their crests
  const std::vector<tally::TallySettings>& tallies;
  std::uint64_t seed;
  bool is_two_way;  ///< whether any set's current drives the field
  dg::Solver& solver;
  Log& log;
  const std::vector<ScreensSettings>& screens;
  const std::vector<ProcessMaker>& processes;  ///< beside those that are sources
  const std::optional<MultipactingSettings>& multipacting;
  bool is_resumed;
  /// A run that an older checkpoint format began keeps its point particles without own fields.
  bool has_space_charge;
  std::function<double()> supplied_joules;  ///< to the electrodes so far
  const dg::Discretisation& space = solver.space();

  bool applies_rf() const { return applied.formulas_use_time || applied.highest_frequency() > 0; }
};

}  // namespace curlew::particles

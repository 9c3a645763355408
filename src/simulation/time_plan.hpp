#pragma once

#include <optional>

#include "coupling/swarm.hpp"
#include "maxwell/time_step.hpp"
#include "monitors/convergence.hpp"
#include "simulation/case.hpp"

namespace curlew {

struct TimePlan {
  TimeGrid grid{};
  std::optional<Timescales> timescales;  ///< if there are results that converge
};

/// Shortens the limit until it follows the sources' formulas, or refuses one that would make the run all but
/// endless. A resumed run cannot change its `earlier_step`.
void shorten_for_formulas(const CaseSettings& settings, std::optional<double> earlier_step,
                          TimeStepLimit& limit, Log& log);

/// Lays out a run's steps, or refuses one that would be all but endless. Formulas and dense particles shorten
/// the limit; the swarm may be null. A resumed run keeps the step of its `earlier` grid. All ranks must call
/// it.
TimePlan plan_time(const CaseSettings& settings, const Discretisation& space, Swarm* swarm,
                   const std::optional<TimeGrid>& earlier, TimeStepLimit& limit, Log& log);

}  // namespace curlew

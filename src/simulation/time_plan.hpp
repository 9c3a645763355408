#pragma once

#include <optional>

#include "coupling/pic.hpp"
#include "maxwell/time_step.hpp"
#include "monitors/convergence.hpp"
#include "simulation/case.hpp"

namespace curlew {

struct TimePlan {
  TimeGrid grid{};
  std::optional<Timescales> timescales;  ///< if there are results that converge
};

/// Shortens the step limit until it resolves the sources' formulas, and refuses one that would make the run
/// practically endless. A resumed run cannot change its `earlier_step`.
void shorten_for_formulas(const CaseSettings& settings, std::optional<double> earlier_step,
                          TimeStepLimit& limit, Log& log);

/// Plans a run's time steps, and refuses a practically endless run. Formulas and dense particles shorten
/// `limit`. `pic` may be null. A resumed run keeps the step of its `earlier` grid. All ranks must call it.
TimePlan plan_time(const CaseSettings& settings, const Discretisation& space, Pic* pic,
                   const std::optional<TimeGrid>& earlier, TimeStepLimit& limit, Log& log);

}  // namespace curlew

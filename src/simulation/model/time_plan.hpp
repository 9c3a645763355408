#pragma once

#include <optional>
#include <span>

#include "dg/cfl/time_step.hpp"
#include "monitors/convergence.hpp"
#include "particles/pic/pic.hpp"
#include "simulation/case.hpp"

namespace curlew::simulation {

struct TimePlan {
  monitors::TimeGrid grid{};
  std::optional<monitors::Timescales> timescales;  ///< if there are results that converge
};

/// Shortens the step limit until it resolves the sources' formulas, and refuses one that would make the run
/// practically endless. A resumed run cannot change its `earlier_step`.
void shorten_for_formulas(const CaseSettings& settings, std::optional<double> earlier_step,
                          dg::TimeStepLimit& limit, Log& log);

/// Plans a run's time steps, and refuses a practically endless run. Formulas and dense particles shorten
/// `limit`. `pic` may be null. A resumed run keeps the step of its `earlier` grid. All ranks must call it.
TimePlan plan_time(const CaseSettings& settings, const dg::Discretisation& space,
                   std::span<const em::Port> ports, particles::Pic* pic,
                   const std::optional<monitors::TimeGrid>& earlier, dg::TimeStepLimit& limit, Log& log);

}  // namespace curlew::simulation

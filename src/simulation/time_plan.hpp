#pragma once

#include <optional>

#include "case/case.hpp"
#include "coupling/swarm.hpp"
#include "maxwell/time_step.hpp"
#include "monitors/convergence.hpp"

namespace curlew {

struct TimePlan {
  TimeGrid grid{};
  std::optional<Timescales> timescales;  ///< if there are results that converge
};

/// Lays out a run's steps, or refuses one that would be all but endless. Dense particles shorten the limit;
/// the swarm may be null. A resumed run keeps the step of its `earlier` grid. All ranks must call it.
TimePlan plan_time(const CaseSettings& settings, const Discretisation& space, Swarm* swarm,
                   const std::optional<TimeGrid>& earlier, TimeStepLimit& limit, Log& log);

}  // namespace curlew

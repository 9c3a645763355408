#pragma once

#include "core/log.hpp"
#include "dg/time/solver.hpp"
#include "monitors/time_grid.hpp"

namespace curlew::simulation {

/// The degrees of freedom updated in one step, over all ranks: six per node and stage.
double updates_per_step(const dg::Discretisation& space);

/// Tells how far a run is and how long it has left: often on a terminal, and seldom in a job's log.
class Progress {
 public:
  Progress(const monitors::TimeGrid& grid, std::int64_t first_instant, const dg::Discretisation& space,
           Log& log)
      : grid_(grid), first_instant_(first_instant), updates_per_step_(updates_per_step(space)), log_(&log) {}

  /// `error` is the results' estimated relative error.
  void report(std::int64_t step, double elapsed_seconds, double error);

 private:
  monitors::TimeGrid grid_;
  std::int64_t first_instant_;
  double updates_per_step_;
  Log* log_;
  double last_report_ = 0;
};

}  // namespace curlew::simulation

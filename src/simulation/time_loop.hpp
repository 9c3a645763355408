#pragma once

#include <memory>
#include <optional>
#include <span>

#include "monitors/monitor.hpp"

namespace curlew {

class Convergence;
class Swarm;

struct LoopResult {
  std::int64_t steps = 0;  ///< that ended with finite fields
  double wall_seconds = 0;
  double gdof_per_second = 0;
  std::optional<std::string> error;  ///< why it ended early

  /// Counts a later pass in.
  void add(const LoopResult& later) {
    const double seconds = wall_seconds + later.wall_seconds;
    *this = {steps + later.steps, seconds,
             (gdof_per_second * wall_seconds + later.gdof_per_second * later.wall_seconds) / seconds,
             later.error};
  }
};

/// Takes the grid's steps, or those until its results have converged, or stops soon after the fields stop
/// being finite or a monitor fails. The monitors must be open, and are closed at the end. All ranks must call
/// it, and get the same result.
LoopResult run_time_loop(Solver& solver, const TimeGrid& grid,
                         std::span<const std::unique_ptr<Monitor>> monitors, Log& log, Swarm* swarm = nullptr,
                         Convergence* convergence = nullptr);

/// Steps without monitors for about so many seconds of wall time, to measure the rate. Throws if it fails.
LoopResult time_steps_for(double wall_seconds, Solver& solver, double time_step);

}  // namespace curlew

#pragma once

#include <memory>
#include <optional>
#include <span>

#include "monitors/monitor.hpp"

namespace curlew {

class Swarm;

struct LoopResult {
  std::int64_t steps = 0;  ///< that ended with finite fields
  double wall_seconds = 0;
  double gdof_per_second = 0;
  std::optional<std::string> error;  ///< why it ended early
};

/// Takes the grid's steps, or stops soon after the fields stop being finite or a monitor fails. The monitors
/// must be open, and are closed at the end. All ranks must call it, and get the same result.
LoopResult run_time_loop(Solver& solver, const TimeGrid& grid,
                         std::span<const std::unique_ptr<Monitor>> monitors, Log& log,
                         Swarm* swarm = nullptr);

/// Steps without monitors for about so many seconds of wall time, to measure the rate. Throws if it fails.
LoopResult time_steps_for(double wall_seconds, Solver& solver, double time_step);

}  // namespace curlew

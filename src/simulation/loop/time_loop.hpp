#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>

#include "dg/time/solver.hpp"
#include "monitors/participant.hpp"
#include "parallel/rank_groups.hpp"
#include "simulation/storage/checkpoint_schedule.hpp"

namespace curlew::monitors {
class Convergence;
}

namespace curlew::simulation {

class ParticleBalance;

struct LoopResult {
  std::int64_t steps = 0;  ///< the steps that ended with finite fields
  double wall_seconds = 0;
  double gdof_per_second = 0;
  std::optional<std::string> error;        ///< why it ended early
  ExitStatus status = ExitStatus::failed;  ///< of that error

  bool was_stopped = false;          ///< whether it stopped early, with a checkpoint
  bool needs_new_partition = false;  ///< whether that is why it stopped

  bool has_finished() const { return !error && !was_stopped; }

  /// Does the work, and keeps the first SharedError, so that one result's failure does not cost the others.
  void noting_failure(const std::function<void()>& work);

  /// Gives all groups of ranks the first error that any has.
  void share_among(const parallel::RankGroups& groups);

  /// Adds the result of a later pass.
  void add(const LoopResult& later) {
    const double seconds = wall_seconds + later.wall_seconds;
    *this = {steps + later.steps,
             seconds,
             (gdof_per_second * wall_seconds + later.gdof_per_second * later.wall_seconds) / seconds,
             later.error,
             later.status,
             later.was_stopped};
  }
};

/// What takes part in the steps of one column. It ends when its own results have converged, as it would if it
/// ran alone.
struct LoopColumn {
  std::vector<monitors::Participant*> participants;  ///< they are closed at the loop's end
  monitors::Convergence* convergence = nullptr;
  std::optional<std::int64_t> last_instant;  ///< which the loop sets on convergence

  /// The instant, or the column's last if that comes first.
  std::int64_t up_to(std::int64_t instant) const { return std::min(instant, last_instant.value_or(instant)); }
};

/// What the loop works with, beside the fields. Each may be absent.
struct LoopParts {
  std::span<LoopColumn> columns;
  CheckpointSchedule* schedule = nullptr;
  /// Saves a checkpoint.
  std::function<void(const monitors::Pause& pause)> save;
  std::int64_t first_instant = 0;
  /// Groups of ranks with other columns, which keep in step with the solver's.
  const parallel::RankGroups* groups = nullptr;
  /// All ranks call it when a group has closed its columns, and before the next does.
  std::function<void(int group)> after_closing;
  ParticleBalance* balance = nullptr;  ///< which needs the schedule
};

/// What to tell the user, with the time of that step if it is known.
std::string describe(const dg::Blowup& blowup, std::optional<double> time, dg::Precision precision);

/// Takes the grid's steps, or steps until the results of all columns have converged. It ends soon after the
/// fields become non-finite, a participant fails or the schedule says so. All ranks must make each call, and
/// all get the same result.
class TimeLoop : Immovable {
 public:
  /// Takes no step yet. All that it is given must outlive it.
  static std::unique_ptr<TimeLoop> start(dg::Solver& solver, const monitors::TimeGrid& grid, Log& log,
                                         LoopParts parts = {});
  virtual ~TimeLoop() = default;

  /// That of the fields, which the monitors have yet to observe.
  virtual std::int64_t instant() const = 0;
  /// Steps to a later instant, and rests there. Returns false if the loop has ended, and `finish` then
  /// tells why.
  virtual bool advance_to(std::int64_t instant) = 0;
  /// Takes the remaining steps, and closes the participants.
  virtual LoopResult finish() = 0;
};

/// Steps without monitors for about `wall_seconds`, to measure the rate. Throws if it fails.
LoopResult time_steps_for(double wall_seconds, dg::Solver& solver, double time_step);

}  // namespace curlew::simulation

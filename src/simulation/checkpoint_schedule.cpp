#include "simulation/checkpoint_schedule.hpp"

#include <fmt/format.h>
#include <limits>

#include "simulation/stop_signals.hpp"

namespace curlew {

std::int64_t CheckpointSchedule::next_after(std::int64_t instant) const {
  const std::optional<std::int64_t>& every = settings_.every_steps;
  return every ? (instant / *every + 1) * *every : std::numeric_limits<std::int64_t>::max();
}

void CheckpointSchedule::poll(const Communicator& ranks) {
  enum Urgency : int { none, interval, limit, first_signal };
  const double now = clock_.seconds();
  int own = now >= last_checkpoint_ + settings_.every_wall_time.value_or(Bounds::infinity) ? interval : none;
  if (now + writing_seconds_ >= settings_.wall_time_limit.value_or(Bounds::infinity)) own = limit;
  if (const int number = StopSignals::received(); number != 0) own = first_signal + number;

  const auto highest = static_cast<int>(ranks.max(own));
  is_due_ = is_due_ || highest == interval;
  if (highest >= limit) {
    reason_to_stop_ = highest == limit ? "the wall-time limit" : StopSignals::name(highest - first_signal);
  }
}

void CheckpointSchedule::note_checkpoint(double seconds) {
  is_due_ = false;
  last_checkpoint_ = clock_.seconds();
  writing_seconds_ = seconds;
}

std::string describe_stop(const CheckpointSchedule& schedule, std::int64_t step,
                          const std::filesystem::path& folder) {
  return fmt::format("stopped by {} after step {}, with a checkpoint in {}. Go on with --resume.",
                     schedule.reason_to_stop(), step, folder.string());
}

}  // namespace curlew

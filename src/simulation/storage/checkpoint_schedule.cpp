#include "simulation/storage/checkpoint_schedule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "simulation/stop_signals.hpp"

namespace curlew::simulation {

std::int64_t CheckpointSchedule::next_after(std::int64_t instant) const {
  const std::optional<std::int64_t>& every = settings_.every_steps;
  return every ? (instant / *every + 1) * *every : std::numeric_limits<std::int64_t>::max();
}

double CheckpointSchedule::interval() const {
  if (!is_automatic_) return settings_.every_wall_time.value_or(Bounds::infinity);
  // Automatic checkpoints grow further apart as the run goes on, and take at most 2% of its time.
  constexpr double longest = 600, times_the_writing = 50;
  return std::max(
      {settings_.first_automatic, std::min(last_checkpoint_, longest), times_the_writing * writing_seconds_});
}

void CheckpointSchedule::poll(const parallel::Communicator& ranks) {
  enum Urgency : int { none, due, limit, first_signal };
  const double now = clock_.seconds();
  int own = now >= last_checkpoint_ + interval() ? due : none;
  if (now + writing_seconds_ >= settings_.wall_time_limit.value_or(Bounds::infinity)) own = limit;
  if (const int number = StopSignals::received(); number != 0) own = first_signal + number;

  const auto highest = static_cast<int>(ranks.max(own));
  is_due_ = is_due_ || highest == due;
  if (highest >= limit) {
    reason_to_stop_ = highest == limit ? "the wall-time limit" : StopSignals::name(highest - first_signal);
  }
}

void CheckpointSchedule::save(const std::function<void()>& write, Log& log) {
  const double start = clock_.seconds();
  try {
    write();
    has_saved_ = true;
  } catch (const parallel::SharedError& error) {
    if (settings_.is_given || must_stop()) throw;
    log.warn(fmt::format("the run goes on without a checkpoint: {}", error.what()));
    is_automatic_ = false;
  }
  is_due_ = false;
  last_checkpoint_ = clock_.seconds();
  writing_seconds_ = last_checkpoint_ - start;
}

}  // namespace curlew::simulation

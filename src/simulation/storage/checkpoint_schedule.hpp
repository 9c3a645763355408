#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "core/log.hpp"
#include "core/stopwatch.hpp"
#include "parallel/communicator.hpp"
#include "simulation/run_settings.hpp"

namespace curlew::simulation {

/// Says when a run is to save a checkpoint, and when it is to stop.
class CheckpointSchedule : Immovable {
 public:
  /// The clock times the whole run, and must outlive it.
  CheckpointSchedule(const CheckpointSettings& settings, const Stopwatch& clock)
      : settings_(settings), clock_(clock) {}

  const CheckpointSettings& settings() const { return settings_; }
  /// Whether the run is to end with a checkpoint.
  bool saves_the_end() const { return settings_.is_given || (settings_.outlast_the_run && has_saved_); }
  /// Limits the checkpoints to those that the case or a signal asks for.
  void forgo_automatic_checkpoints() {
    is_automatic_ = false;
    has_room_ = false;
  }
  /// Whether the run may save checkpoints for its own ends.
  bool has_room() const { return has_room_; }

  /// The first instant after this one that `every_steps` asks for.
  std::int64_t next_after(std::int64_t instant) const;

  /// Looks at the clock and the signals. All ranks must call it, and then agree on what follows.
  void poll(const parallel::Communicator& ranks);
  bool is_due() const { return is_due_ || must_stop(); }
  bool must_stop() const { return !reason_to_stop_.empty(); }
  const std::string& reason_to_stop() const { return reason_to_stop_; }

  /// Calls `write` on all ranks. The failure of an automatic checkpoint is only a warning.
  void save(const std::function<void()>& write, Log& log);

 private:
  /// The wall time in seconds from the last checkpoint, or the start, to the next.
  double interval() const;

  CheckpointSettings settings_;
  const Stopwatch& clock_;
  double last_checkpoint_ = 0, writing_seconds_ = 0;
  bool is_automatic_ = !settings_.has_interval();
  bool is_due_ = false, has_saved_ = false, has_room_ = true;
  std::string reason_to_stop_;
};

}  // namespace curlew::simulation

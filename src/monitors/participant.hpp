#pragma once

#include <optional>
#include <string>

#include "checkpoint/state.hpp"
#include "core/log.hpp"
#include "monitors/time_grid.hpp"
#include "results/json.hpp"

namespace curlew::monitors {

class RingDownRecord;

/// The time loop calls `collect` before more than this many observed instants are pending.
inline constexpr int most_uncollected_instants = 256;

/// The instants in (first, last]. Convergence is judged block by block; see Convergence.
struct Block {
  std::int64_t first, last;

  friend void serialize(auto& archive, Block& block) { archive(block.first, block.last); }
};

/// The energy that is left in the fields at the end of a block.
struct Remainder {
  double energy_share;  ///< relative to its peak
  double energy_ratio;  ///< relative to the end of the previous block
  bool has_crossed;     ///< whether the drive has had time to cross the mesh
};

/// Where a checkpoint stands: the fields have reached an instant, which the monitors have yet to observe.
struct Pause {
  std::int64_t instant;
  bool has_new_end = false;  ///< whether the run resumes with a different end
  bool is_urgent = false;    ///< the run may be killed at any moment, so the checkpoint comes first
};

/// Takes part in the time loop beside the fields: a monitor, the particles, a set of clusters. All ranks make
/// each call, and any error reaches all of them.
class Participant : Immovable {
 public:
  virtual ~Participant() = default;

  /// Receives the run's time grid, and throws an InputError if it is unusable. It must not communicate.
  virtual void plan(const TimeGrid& /*grid*/, Log& /*log*/) {}
  /// Why a run that was heading for the `earlier` end cannot go on from this instant to the new one.
  virtual std::optional<std::string> obstacle_to_new_end(const TimeGrid& /*earlier*/,
                                                         const TimeGrid& /*grid*/,
                                                         std::int64_t /*instant*/) const {
    return std::nullopt;
  }
  /// Creates the output files. None is touched earlier, so bad input cannot destroy an earlier result.
  virtual void open(const std::filesystem::path& /*folder*/) {}

  /// Catches up with the fields, which have just reached this instant. All advance before any observes.
  virtual void advance(std::int64_t /*instant*/) {}
  /// Queues its work on the present fields. It should neither wait nor communicate, which stalls the queue.
  virtual void observe(std::int64_t /*instant*/) {}
  /// Writes out what it saw up to `instant`, which the device has reached.
  virtual void collect(std::int64_t /*instant*/) {}

  /// Serializes the state from the instants before the pause, which have been collected. It is restored
  /// between `plan` and `open`, and `open` then preserves the results so far.
  virtual void serialize(const checkpoint::State& state, const Pause& pause) = 0;
  /// The checkpoint group for that state, given the participant's number.
  virtual std::string checkpoint_group(int number) const { return "monitors/" + std::to_string(number); }

  /// The record lasts until the participant is closed. It is null if the fields never ring freely.
  virtual void start_block(const Block& /*block*/, const RingDownRecord* /*record*/) {}
  /// The estimated relative error of its results, if they are of a kind that converges. It may wait.
  virtual std::optional<double> end_block(const Remainder& /*remainder*/) { return std::nullopt; }
  /// Announces that a run which stops on convergence will end at this grid's last step, still to come.
  virtual void shorten(const TimeGrid& /*grid*/) {}

  /// Ends the run at `instant`, and returns when its results are whole.
  virtual void close(std::int64_t instant, Log& /*log*/) { collect(instant); }
  /// Once it is closed: whether the mesh could not give its results. It has said what would.
  virtual bool is_unresolved() const { return false; }
  /// Adds to summary.json, once it is closed. Only the root calls this.
  virtual void add_to(results::Json& /*summary*/) const {}
};

}  // namespace curlew::monitors

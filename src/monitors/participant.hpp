#pragma once

#include <optional>
#include <string>

#include "checkpoint/state.hpp"
#include "core/log.hpp"
#include "monitors/time_grid.hpp"
#include "results/json.hpp"

namespace curlew {

/// The time loop collects its participants before more instants than this have been observed.
inline constexpr int most_uncollected_instants = 256;

/// The instants after `first`, up to `last`. A run whose results converge is cut into blocks; see
/// Convergence.
struct Block {
  std::int64_t first, last;

  friend void list_state(auto& list, Block& block) { list(block.first, block.last); }
};

/// What is still under way at the end of a block.
struct Remainder {
  double energy_share;  ///< of the fields' peak
  double energy_ratio;  ///< to that at the end of the block before
  bool has_crossed;     ///< whether the drive has had time to cross the mesh
};

/// Where a checkpoint stands: the fields have reached an instant, which the monitors have yet to observe.
struct Pause {
  std::int64_t instant;
  bool has_new_end = false;  ///< whether the run goes on from there to another end than it was heading for
  bool is_urgent = false;    ///< the run is to stop, and may be killed any moment, so all else must wait
};

/// Takes part in the time loop beside the fields: a monitor, the particles, a set of clusters. All ranks make
/// each call, and any error reaches all of them.
class Participant : Immovable {
 public:
  virtual ~Participant() = default;

  /// Learns the run's steps, and throws an InputError if it could make nothing of them. It must not
  /// communicate.
  virtual void plan(const TimeGrid& /*grid*/, Log& /*log*/) {}
  /// Why a run that was heading for the `earlier` end cannot go on from this instant to the new one.
  virtual std::optional<std::string> obstacle_to_new_end(const TimeGrid& /*earlier*/,
                                                         const TimeGrid& /*grid*/,
                                                         std::int64_t /*instant*/) const {
    return std::nullopt;
  }
  /// Creates its files. Until then it has touched none, so bad input costs no earlier result.
  virtual void open(const std::filesystem::path& /*folder*/) {}

  /// Catches up with the fields, which have just stepped to this instant. All do so before any observes it.
  virtual void advance(std::int64_t /*instant*/) {}
  /// Queues its work on the present fields. It must not communicate, and should not wait.
  virtual void observe(std::int64_t /*instant*/) {}
  /// Writes out what it saw up to `instant`, which the device has reached.
  virtual void collect(std::int64_t /*instant*/) {}

  /// All that it has made of the instants before the pause, which it has collected. It is restored between
  /// `plan` and `open`, which then keeps the results so far.
  virtual void keep(const State& state, const Pause& pause) = 0;
  /// Where that stands in a checkpoint, if it is the participant of this number.
  virtual std::string checkpoint_group(int number) const { return "monitors/" + std::to_string(number); }

  virtual void start_block(const Block& /*block*/) {}
  /// By what share its results may still be off, if they are of a kind that converges. It may wait for the
  /// device.
  virtual std::optional<double> end_block(const Remainder& /*remainder*/) { return std::nullopt; }
  /// Learns that a run which ends by itself will do so at this grid's last step, which is still to come.
  virtual void shorten(const TimeGrid& /*grid*/) {}

  /// Ends the run at `instant`, and returns when its results are whole.
  virtual void close(std::int64_t instant, Log& /*log*/) { collect(instant); }
  /// Adds to summary.json, once it is closed. Only the root calls this.
  virtual void add_to(Json& /*summary*/) const {}
};

}  // namespace curlew

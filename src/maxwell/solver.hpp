#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "device/buffer.hpp"
#include "maxwell/discretisation.hpp"
#include "maxwell/runge_kutta.hpp"
#include "maxwell/stage_timeline.hpp"

namespace curlew {

class Pipeline;
struct Stage;

/// Where and when the fields first stopped being finite.
struct Blowup {
  std::int64_t step;  ///< counted from 1
  ElementTag element;
  Point position;  ///< in metres
};

/// One rank's fields, which start at zero, and their advance in time.
class Solver : Immovable {
 public:
  static constexpr int stages_per_step = Lsrk54::stages;

  /// With the terms of its media and walls. Does not communicate.
  explicit Solver(Discretisation space);
  ~Solver();

  const Discretisation& space() const { return space_; }

  /// Queues one step from the time `start`. All ranks must call it.
  void step(double start, double seconds);
  /// Sets the fields, and all that media, walls and ports remember, to zero, and counts steps afresh.
  void clear();

  /// Takes two steps, waits for them, and tells how each stage of the second went.
  std::array<StageTimeline, stages_per_step> step_with_timelines(double seconds);

  /// Queues the copy that lets `find_blowup` see the steps so far.
  void request_blowup_check();
  /// All ranks must call it, and get one answer. The request that followed `last_step` must be complete.
  std::optional<Blowup> find_blowup(std::int64_t last_step) const;

  // The rest serves this folder alone. No other can see the headers that it needs.

  Pipeline& pipeline() const { return *pipeline_; }
  /// Leaves the fields as they are, and sets the residual to `factor` times their rate of change without
  /// the terms. It must come before the first step.
  void evaluate_rates(double factor);

 private:
  using FaultWord = unsigned long long;

  Stage next_stage(double start, double seconds);

  Discretisation space_;
  std::unique_ptr<Pipeline> pipeline_;
  std::int64_t stages_taken_ = 0;
  Buffer<FaultWord> fault_;
  Buffer<FaultWord> fault_on_host_;
};

}  // namespace curlew

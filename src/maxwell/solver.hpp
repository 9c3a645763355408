#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "device/buffer.hpp"
#include "maxwell/discretisation.hpp"
#include "maxwell/integrator.hpp"
#include "maxwell/stage_timeline.hpp"

namespace curlew {

class Pipeline;
class State;
class Stepper;

/// Where and when the fields first stopped being finite.
struct Blowup {
  std::int64_t step;  ///< counted from 1
  ElementTag element;
  Point position;  ///< in metres
};

/// One rank's fields, which start at zero, and their advance in time.
class Solver : Immovable {
 public:
  /// It has no terms yet. This does not communicate.
  explicit Solver(Discretisation space);
  ~Solver();

  const Discretisation& space() const { return space_; }

  /// Queues one step of the coarsest time level, from the time `start`. All ranks must call it.
  void step(double start, double seconds);

  /// Sets the fields, and all that media, walls and ports remember, to zero, and counts steps afresh.
  void clear();

  /// The fields, and all that they remember, between steps.
  void keep(const State& state);

  /// Takes two steps, waits for them, and tells how each stage of the second went.
  std::vector<StageTimeline> step_with_timelines(double seconds);

  /// Queues the copy that lets `find_blowup` see the steps so far.
  void request_blowup_check();
  /// All ranks must call it, and get one answer. The request that followed `last_step` must be complete.
  std::optional<Blowup> find_blowup(std::int64_t last_step) const;

  // The rest serves this folder alone. No other can see the headers that it needs.

  Pipeline& pipeline() const { return *pipeline_; }
  /// Replaces the fields by their rates of change without the terms, times the step of their level. It must
  /// come before the first step.
  void take_rates(double finest_dt);

 private:
  using FaultWord = unsigned long long;

  Discretisation space_;
  std::unique_ptr<Pipeline> pipeline_;

  Buffer<FaultWord> fault_;
  Buffer<FaultWord> fault_on_host_;
  std::unique_ptr<Stepper> stepper_;
};

}  // namespace curlew

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "device/buffer.hpp"
#include "dg/halo/stage_timeline.hpp"
#include "dg/operator/integrator.hpp"
#include "dg/space/discretisation.hpp"
#include "parallel/transport/transport_kind.hpp"

namespace curlew::checkpoint {
class State;
}

namespace curlew::dg {

template <class T>
class System;

/// Where and when the fields first stopped being finite.
struct Blowup {
  std::int64_t step;  ///< counted from 1
  mesh::ElementTag element;
  Point position;  ///< in metres
};

/// One rank's operator, state and stepper, behind an interface that hides their precision. The state starts
/// at zero.
///
/// A Solver stands for one column of the state: whatever is built on it reads or drives that column alone.
/// Steps and terms are those of all columns.
class Solver : Immovable {
 public:
  /// It has no terms yet. This does not communicate.
  explicit Solver(Discretisation space);
  ~Solver();

  const Discretisation& space() const { return space_; }

  /// Chooses how the halo travels. All ranks must call it before the first step, unless there is only one.
  void connect(const parallel::TransportChoice& choice, Log& log);
  /// Those that any pair of ranks uses.
  std::vector<parallel::TransportKind> transports() const;

  /// The solver of any column, from that of the first, which owns the others.
  Solver& column(int index) { return index == 0 ? *this : *other_columns_.at(index - 1); }
  const Solver& column(int index) const { return index == 0 ? *this : *other_columns_.at(index - 1); }
  int column_index() const { return column_; }

  /// Queues one step of the coarsest time level, from the time `start`. All ranks must call it.
  void step(double start, double seconds);

  /// Sets the fields and the auxiliary variables of all columns to zero.
  void clear_fields();
  /// The same, and counts steps afresh.
  void clear();

  /// Queues what ports and walls make of the present fields, which monitors then read. The time is in
  /// seconds.
  void refresh_ghosts(double time) const;

  /// Saves or restores this column of the state, between steps.
  void serialize(const checkpoint::State& state);

  /// Takes two steps, waits for them, and tells how each stage of the second went.
  std::vector<StageTimeline> step_with_timelines(double seconds);

  // These two are for the first column's solver, and cover all columns.
  /// Queues the copy that lets `find_blowup` see the steps so far.
  void request_blowup_check();
  /// All ranks must call it, and get one answer. The request that followed `last_step` must be complete.
  std::optional<Blowup> find_blowup(std::int64_t last_step) const;

  // The rest needs system.hpp, which only dg and em should include.

  template <class T>
  System<T>& system() const {
    return *std::get<std::unique_ptr<System<T>>>(system_);
  }
  /// Calls `function` with the System of the solver's precision.
  auto visit(const auto& function) const {
    return std::visit([&](const auto& system) { return function(*system); }, system_);
  }

 private:
  Solver(const Solver& first, int column);

  std::shared_ptr<const Discretisation> shared_space_;
  const Discretisation& space_ = *shared_space_;
  int column_ = 0;
  std::variant<std::unique_ptr<System<float>>, std::unique_ptr<System<double>>> system_;
  int stages_per_step_;
  device::Buffer<unsigned long long> fault_on_host_;
  std::vector<std::unique_ptr<Solver>> other_columns_;
};

}  // namespace curlew::dg

#pragma once

#include <memory>
#include <span>
#include <vector>

#include "maxwell/energy_meter.hpp"
#include "monitors/monitor.hpp"

#include "checkpoint/state.hpp"
#include "monitors/time_grid.hpp"

namespace curlew {

/// In seconds.
struct Timescales {
  double drive_end;  ///< of the last pulse, or of a sine's ramp
  double crossing;   ///< that a wave takes from one end of the mesh to the other
  bool is_steady;    ///< whether a source goes on for ever
};

/// Cuts a run into blocks, and asks the monitors after each how far their results have converged.
class Convergence {
 public:
  /// The share by which results may be off when a run ends by itself.
  static constexpr double tolerance = 5e-4;

  /// The steps of a run that ends by itself.
  static TimeGrid open_grid(const Timescales& times, double step, std::int64_t most_steps);

  /// Starts the first block. The monitors must outlive it.
  Convergence(const Solver& solver, const TimeGrid& grid, const Timescales& times,
              std::span<Participant* const> monitors);

  /// Follows the monitors' `observe`, on all ranks.
  void after(std::int64_t instant);
  /// Whether a run that ends by itself may do so.
  bool is_reached() const { return is_reached_; }

  /// It is restored after the monitors.
  void keep(const State& state, const Pause& pause);
  /// With a block whose first instant is this one.
  void start_afresh(std::int64_t instant);

  /// As of the last block.
  double error() const { return error_; }

 private:
  void start_block(std::int64_t first);
  /// Waits for the energies that have been measured, and returns the last.
  double take_energies();
  Remainder remainder();

  const Discretisation& space_;
  TimeGrid grid_;
  Timescales times_;
  std::span<Participant* const> monitors_;
  Block block_{};
  double error_ = 1;
  bool is_reached_ = false;

  EnergyMeter meter_;
  Buffer<double> joules_;  // within this block
  std::size_t measured_ = 0;
  std::int64_t next_measure_ = 0;
  double peak_ = 0, last_ = 0;
};

}  // namespace curlew

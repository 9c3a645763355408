#pragma once

#include <span>

#include "checkpoint/state.hpp"
#include "dg/access/energy_meter.hpp"
#include "monitors/participant.hpp"
#include "monitors/ring_down_record.hpp"

namespace curlew::monitors {

/// The times that govern convergence, in seconds.
struct Timescales {
  double drive_end;  ///< the end of the last pulse, or of a sine's ramp
  double crossing;   ///< a wave's transit time across the mesh
  bool is_steady;    ///< whether a source goes on for ever
  /// From when the fields ring down freely, if they ever do and a DFT waits for that.
  std::optional<double> free_from;
  std::optional<double> highest_hertz;  ///< of the fields' spectrum, if it is known
  double most_error = INFINITY;         ///< below the usual tolerance, if the case asks for such accuracy
  std::optional<double> round;          ///< the length of each block, in a run of trial fields
};

/// Cuts a run into blocks, and asks the monitors after each how far their results have converged.
class Convergence {
 public:
  /// The relative error at which a run without an end time stops.
  static constexpr double tolerance = 5e-4;

  /// The time grid of a run that stops on convergence. `plain_drive` is how long its pulses would last if
  /// they had not been shortened, since a shorter one does not hasten the decay.
  static TimeGrid open_grid(const Timescales& times, double plain_drive, double step,
                            std::int64_t most_steps);

  /// Starts the first block. The monitors must outlive it.
  Convergence(const dg::Solver& solver, const TimeGrid& grid, const Timescales& times,
              std::span<Participant* const> monitors);

  /// Call it on all ranks, after the monitors' `observe`.
  void after(std::int64_t instant);
  /// Whether a run that stops on convergence may stop now.
  bool is_reached() const { return is_reached_; }

  /// Must be restored after the monitors.
  void serialize(const checkpoint::State& state, const Pause& pause);
  /// Restarts the judging of convergence, with a block that begins at this instant.
  void start_afresh(std::int64_t instant);

  /// The estimated relative error at the end of the last block.
  double error() const { return error_; }

 private:
  std::int64_t length_of_block(std::int64_t first) const;
  void start_block(std::int64_t first);
  /// Waits for the queued energy measurements, and returns the last.
  double take_energies();

  const dg::Discretisation& space_;
  TimeGrid grid_;
  Timescales times_;
  std::span<Participant* const> monitors_;
  std::optional<RingDownRecord> record_;
  Block block_{};
  double error_ = 1;
  bool is_reached_ = false;

  dg::EnergyMeter meter_;
  device::Buffer<double> joules_;  // the energies measured in this block
  std::size_t measured_ = 0;
  std::int64_t next_measure_ = 0;
  double peak_ = 0, last_ = 0;
};

}  // namespace curlew::monitors

#include "monitors/convergence.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/arithmetic.hpp"

namespace curlew::monitors {
namespace {

/// The energy is measured this many times during the drive, and then at intervals that grow with time.
constexpr std::int64_t measures_per_drive = 16;
constexpr std::size_t most_measures = 512;

/// The length of a block in which the ring-down is to be fitted.
constexpr std::int64_t fewest_samples = 16;

std::int64_t steps_in(double seconds, double step) {
  return static_cast<std::int64_t>(std::min(std::ceil(seconds / step), 1e18));
}

}  // namespace

TimeGrid Convergence::open_grid(const Timescales& times, double plain_drive, double step,
                                std::int64_t most_steps) {
  constexpr double patience = 300;
  const double shortest = times.drive_end + times.crossing;
  const double longest = patience * (std::max(times.drive_end, plain_drive) + times.crossing);
  TimeGrid grid = TimeGrid::of_steps(std::min(steps_in(longest, step), most_steps), step);
  grid.fewest_steps = steps_in(shortest, step);
  return grid;
}

Convergence::Convergence(const dg::Solver& solver, const TimeGrid& grid, const Timescales& times,
                         std::span<Participant* const> monitors)
    : space_(solver.space()),
      grid_(grid),
      times_(times),
      monitors_(monitors),
      meter_(solver, dg::EnergyMeter::Poles::left_out),  // the results depend on the fields alone
      joules_(space_.device, most_measures, device::Memory::pinned) {
  if (times.free_from) record_.emplace(solver, grid, grid.stride_for(times.highest_hertz), *times.free_from);
  start_block(0);
}

std::int64_t Convergence::length_of_block(std::int64_t first) const {
  if (times_.round) return grid_.fewest_steps.value();
  if (grid_.fewest_steps) {
    // A window of a third of a pulse is about long enough to separate the band from what lies outside it.
    // A fit of the ring-down gains more from a longer block than the run loses by a later end.
    const std::int64_t length =
        std::max(steps_in(times_.drive_end / 3, grid_.step),
                 record_ ? std::max(fewest_samples * record_->stride(), first / 5) : first / 8);
    return first + 2 * length > grid_.steps ? grid_.steps : length;
  }
  if (times_.is_steady) {
    const std::int64_t third = std::max<std::int64_t>(groups_of(3, grid_.steps), 1);
    const std::int64_t length = third - first % third;
    return 2 * length < third ? length + third : length;  // a resumed run may start anywhere
  }
  // Only the last few eighths of the run say anything about its final error.
  const std::int64_t for_a_fit = record_ ? std::min(fewest_samples * record_->stride(), grid_.steps / 5) : 0;
  const std::int64_t eighth = std::max<std::int64_t>({groups_of(8, grid_.steps), for_a_fit, 1}),
                     left = grid_.steps - first;
  return left - eighth * std::min<std::int64_t>(3, (left - 1) / eighth);
}

void Convergence::start_block(std::int64_t first) {
  const auto end_of_block = [&](std::int64_t from) {
    return std::min(from + std::max<std::int64_t>(length_of_block(from), 1), grid_.steps);
  };
  block_ = {first, end_of_block(first)};
  if (record_) record_->start_block(block_, end_of_block(block_.last) - block_.last);
  for (Participant* monitor : monitors_) monitor->start_block(block_, record_ ? &*record_ : nullptr);
}

double Convergence::take_energies() {
  space_.device.stream().synchronize();
  const std::span joules(joules_.data(), std::exchange(measured_, 0));
  space_.ranks.sum(joules);
  for (const double each : joules) peak_ = std::max(peak_, each);
  return joules.empty() ? 0 : joules.back();
}

void Convergence::serialize(const checkpoint::State& state, const Pause& pause) {
  take_energies();
  state.common("convergence", block_, error_, is_reached_, next_measure_, peak_, last_);
  if (record_) record_->serialize(state / "ring_down");
  if (pause.has_new_end) start_afresh(pause.instant);
}

void Convergence::start_afresh(std::int64_t instant) {
  is_reached_ = false;
  start_block(instant - 1);
}

void Convergence::after(std::int64_t instant) {
  if (instant > block_.last) return;
  if (record_) record_->observe(instant);
  if (instant >= next_measure_ || instant == block_.last) {
    meter_.measure(joules_.data() + measured_++);
    next_measure_ =
        instant + 1 +
        std::max(instant, std::min(steps_in(times_.drive_end, grid_.step), grid_.steps)) / measures_per_drive;
  }
  if (instant < block_.last) return;

  if (record_) record_->end_block();
  const double before = std::exchange(last_, take_energies());
  const Remainder left{
      peak_ > 0 ? last_ / peak_ : 0, before > 0 ? last_ / before : 1,
      grid_.time(times_.is_steady ? block_.first : block_.last) >= times_.drive_end + times_.crossing};
  std::optional<double> worst;
  for (Participant* monitor : monitors_) {
    if (const std::optional<double> own = monitor->end_block(left)) worst = std::max(worst.value_or(0), *own);
  }
  // Without a spectral monitor, the run has converged once the fields have died away.
  error_ = space_.ranks.max(worst.value_or(std::sqrt(left.energy_share) / 2));
  is_reached_ = grid_.fewest_steps && left.has_crossed && error_ <= std::min(tolerance, times_.most_error);
  if (!is_reached_ && instant < grid_.steps) start_block(instant);
}

}  // namespace curlew::monitors

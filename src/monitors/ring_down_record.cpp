#include "monitors/ring_down_record.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace curlew::monitors {
namespace {

/// With fewer taps a fit does worse than a taper.
constexpr std::int64_t fewest_taps = 8;

/// A weak resonance can have any peak if it is sharp enough, so the bound on it must stop at some Q.
constexpr double highest_quality = 1e6;

double round_off_of(dg::Precision precision) {
  return precision == dg::Precision::float32 ? std::numeric_limits<float>::epsilon()
                                             : std::numeric_limits<double>::epsilon();
}

/// A fit to the last digits of a double would follow their noise, and so differ with the ranks.
double noise_floor(double round_off) { return std::max(round_off, 1e-10); }

}  // namespace

RingDownRecord::RingDownRecord(const dg::Solver& solver, const TimeGrid& grid, std::int64_t stride,
                               double free_from)
    : grid_(grid),
      stride_(stride),
      first_free_(1 + static_cast<std::int64_t>(free_from / (static_cast<double>(stride) * grid.step))),
      round_off_(round_off_of(solver.space().scheme.precision)),
      sketch_(solver),
      log_(solver.space(), dg::StateSketch::channels) {}

std::int64_t RingDownRecord::last_sample_of(const Block& block) const {
  return (grid_.is_regular(block.last) ? block.last : block.last - 1) / stride_;
}

void RingDownRecord::start_block(const Block& block, std::int64_t next_length) {
  log_.collect();
  const std::int64_t before = block.first / stride_;
  block_end_ = last_sample_of(block);
  forecast_ = fit(before, block_end_ - before);
  hindsight_.reset();
  if (std::ssize(numbers_) > history_length) {
    log_.erase(history_length, std::ssize(numbers_));
    numbers_.resize(history_length);
    measured_ = std::min(measured_, numbers_.size());
  }

  planned_.clear();
  const std::int64_t span =
      std::min(block_end_ - std::max(before, first_free_ - 1), next_length / stride_ - 1);
  for (const std::int64_t tap : signal::RingDown::pick_taps(span)) {
    planned_.push_back(block_end_ + 1 - span + tap);
  }
  if (!forecast_) return;
  forecast_->last = block_end_;
  for (const std::int64_t age : forecast_->ring_down.ages()) planned_.push_back(block_end_ - age);
  std::ranges::sort(planned_);
}

void RingDownRecord::observe(std::int64_t instant) {
  const std::int64_t sample = instant / stride_;
  if (instant % stride_ != 0 || !grid_.is_regular(instant)) return;
  // A drive that outlasts the history must still show its peak.
  constexpr std::int64_t looks_at_the_drive = 64;
  const bool shows_drive = sample < first_free_ && sample % (1 + first_free_ / looks_at_the_drive) == 0;
  if (sample >= history_length && !shows_drive && !std::ranges::binary_search(planned_, sample)) return;
  sketch_.sample(log_.add());
  numbers_.push_back(sample);
}

void RingDownRecord::end_block() {
  log_.collect();
  for (; measured_ < numbers_.size(); ++measured_) {
    const std::span<const double> row = log_.rows(static_cast<std::int64_t>(measured_), 1);
    peak_ = std::max(peak_, std::inner_product(row.begin(), row.end(), row.begin(), 0.0));
  }
  if (block_end_ < history_length) hindsight_ = fit_up_to(block_end_);
  if (forecast_) at_forecast_ = fit_at(block_end_, forecast_->ring_down.ages());
}

void RingDownRecord::serialize(const checkpoint::State& state) {
  log_.serialize(state, "sketches");
  state.common("plan", numbers_, planned_, block_end_, measured_, peak_, forecast_, hindsight_, at_forecast_);
}

std::optional<TailFit> RingDownRecord::fit_up_to(std::int64_t last) const { return fit(last, 3 * last / 4); }

std::optional<TailFit> RingDownRecord::fit(std::int64_t last, std::int64_t span) const {
  const auto first = std::ranges::lower_bound(numbers_, std::max(last + 1 - span, first_free_));
  const auto end = std::ranges::upper_bound(numbers_, last);
  if (end - first < fewest_taps) return std::nullopt;
  last = *(end - 1);
  std::vector<std::int64_t> ages = signal::RingDown::pick_taps(end - first);
  for (std::int64_t& tap : ages) tap = last - first[tap];
  return TailFit{fit_at(last, ages), last, stride_, static_cast<double>(stride_) * grid_.step};
}

signal::RingDown RingDownRecord::fit_at(std::int64_t last, const std::vector<std::int64_t>& ages) const {
  std::vector<std::span<const double>> states;
  states.reserve(ages.size());
  for (const std::int64_t age : ages) {
    states.push_back(log_.rows(std::ranges::lower_bound(numbers_, last - age) - numbers_.begin(), 1));
  }
  return {ages, states, noise_floor(round_off_)};
}

RingDownRecord::Verdict RingDownRecord::verdict_on(const signal::RingDown& states,
                                                   const signal::RingDown::Filter& filter, double hertz,
                                                   double drive_density) const {
  const signal::RingDown::Residual residual = states.residual(filter);
  if (states.size() == 0) return {};
  // No run can bring the residual below the round-off in the tail itself.
  constexpr double backward_error = 8, most_round_off = 0.3;
  const double unexplained =
      std::max(residual.unexplained - backward_error * noise_floor(round_off_) * residual.tail, 0.0);
  // A mode that couples with the rate γ takes γ times the drive's energy in one hertz, half of it at the
  // positive frequency. Its peak is 2γ over its own decay rate.
  const double coupling = 2 * unexplained * unexplained / (peak_ * drive_density);
  return {2 * coupling / (std::numbers::pi * hertz / highest_quality),
          std::min(round_off_ * residual.tail / states.size(), most_round_off)};
}

RingDownRecord::Verdict RingDownRecord::judge(const TailFit& fit, double hertz, double drive_density) const {
  return verdict_on(fit.ring_down, fit.filter(hertz), hertz, drive_density);
}

RingDownRecord::Verdict RingDownRecord::judge_forecast(double hertz, double drive_density) const {
  return verdict_on(at_forecast_, forecast_.value().filter(hertz), hertz, drive_density);
}

std::vector<Complex> RingDownRecord::spectra(const TailFit& fit, const signal::RingDown::Filter& filter,
                                             int channels) const {
  return fit.ring_down.spectra(filter, log_.rows(0, fit.last + 1), log_.width(), channels);
}

double RingDownRecord::distance(const TailFit& fit, const TailFit& better, double hertz, int channels) const {
  const std::vector<Complex> own = spectra(fit, fit.filter(hertz), channels);
  const std::vector<Complex> right = spectra(better, better.filter(hertz), channels);
  double gap = 0, square = 0;
  for (std::size_t i = 0; i < own.size(); ++i) {
    gap += std::norm(own[i] - right[i]);
    square += std::norm(right[i]);
  }
  return gap == 0 ? 0 : std::sqrt(gap / square);
}

}  // namespace curlew::monitors

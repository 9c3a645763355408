#pragma once

#include <optional>
#include <vector>

#include "dg/dft/state_sketch.hpp"
#include "monitors/participant.hpp"
#include "monitors/sample_log.hpp"
#include "monitors/tail_fit.hpp"

namespace curlew::monitors {

/// Records a sketch of the whole state, and fits its ring-down block by block. The fits complete the
/// monitors' DFTs, and tell whether a resonance that they miss could hold energy. All ranks must make each
/// call that is not const.
class RingDownRecord {
 public:
  /// It keeps so many samples from the start of the run, and after them only the taps of the latest fits.
  static constexpr std::int64_t history_length = 4096;

  /// How well a fit completes the DFTs at one frequency.
  struct Verdict {
    /// The largest peak, relative to the drive, that a resonance which it misses could add.
    double hidden_peak = 0;
    /// The relative error that round-off alone may leave in the tail, as it does for a very high Q.
    double round_off = 0;
  };

  /// Samples are `stride` steps apart. From the time `free_from` on, nothing drives the fields.
  RingDownRecord(const dg::Solver& solver, const TimeGrid& grid, std::int64_t stride, double free_from);

  /// Places a fit of the samples so far at the block's end. The block after it will be `next_length` long.
  void start_block(const Block& block, std::int64_t next_length);
  void observe(std::int64_t instant);
  void end_block();
  void serialize(const checkpoint::State& state);

  std::int64_t stride() const { return stride_; }

  /// The fit that was known when the block began. A running DFT can apply it on the way.
  const std::optional<TailFit>& forecast() const { return forecast_; }
  /// The better fit at the block's end, for signals that were kept. Empty beyond the history.
  const std::optional<TailFit>& hindsight() const { return hindsight_; }
  /// A fit within the history, with its last tap at this sample.
  std::optional<TailFit> fit_up_to(std::int64_t last) const;
  /// The last sample of the history so far.
  std::int64_t history_end() const { return std::min(std::ssize(numbers_), history_length) - 1; }

  /// `drive_density` is the drive's share of its energy in one hertz at that frequency.
  Verdict judge(const TailFit& fit, double hertz, double drive_density) const;
  /// The same for the forecast, on the samples of the block that has just ended, which it had not seen.
  Verdict judge_forecast(double hertz, double drive_density) const;

  /// The whole DFTs of some of the sketch's channels, by a fit that ends within the history.
  std::vector<Complex> spectra(const TailFit& fit, const signal::RingDown::Filter& filter,
                               int channels) const;

  /// How far apart those of two such fits are, relative to the second.
  double distance(const TailFit& fit, const TailFit& better, double hertz, int channels) const;

 private:
  std::int64_t last_sample_of(const Block& block) const;
  /// Fits the kept samples among the `span` that end at `last`.
  std::optional<TailFit> fit(std::int64_t last, std::int64_t span) const;
  signal::RingDown fit_at(std::int64_t last, const std::vector<std::int64_t>& ages) const;
  Verdict verdict_on(const signal::RingDown& states, const signal::RingDown::Filter& filter, double hertz,
                     double drive_density) const;

  TimeGrid grid_;
  std::int64_t stride_, first_free_;
  double round_off_;
  dg::StateSketch sketch_;
  SampleLog log_;
  std::vector<std::int64_t> numbers_;  // of the samples in the log
  std::vector<std::int64_t> planned_;  // the taps in this block
  std::int64_t block_end_ = 0;
  std::size_t measured_ = 0;  // the samples that count in the peak
  double peak_ = 0;           // of the sketch's square
  std::optional<TailFit> forecast_, hindsight_;
  signal::RingDown at_forecast_;  // the states at the forecast's taps
};

}  // namespace curlew::monitors

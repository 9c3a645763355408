#include "signal/waveform_survey.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>

#include "core/formula_bounds.hpp"

namespace curlew::signal {
namespace {

constexpr double steps_per_piece = 8;
// Fractions of the peak: the smallest feature, what may hide between samples, and round-off.
constexpr double significant = 1e-3, unseen = 1e-4, noise = 1e-9;

class Surveyor {
 public:
  Surveyor(const Formula& formula, double end_time, double step, double peak)
      : formula_(formula),
        step_(step),
        shortest_step_(1e-9 * end_time),
        finest_(1e-13 * end_time),
        peak_(peak) {
    visit({0, end_time - shortest_step_});  // a jump at the very end does nothing
  }

  double peak() const { return peak_; }

  WaveformSurvey result() {
    WaveformSurvey survey = smooth_need(std::min(peak_ * step_, area_));
    const auto limit = [&](double step, double time) {
      if (step >= survey.longest_step) return;
      survey.longest_step = step;
      survey.busiest_time = time;
    };
    if (gave_up_at_) limit(shortest_step_ / 2, *gave_up_at_);
    const double smooth_step = std::min(survey.longest_step, step_);
    double last_jump = -INFINITY;
    for (std::size_t i = 0; i < switches_.size() && !gave_up_at_; ++i) {
      const Interval gap = switches_[i];
      const double room = room_around(i);
      const double height = height_of(gap, std::min(1e-3 * smooth_step, room / 3));
      if (height > unseen * peak_) survey.jumps.push_back({gap.low, gap.high, at(gap.high) - at(gap.low)});
      if (gap.low < shortest_step_) continue;  // the run starts there
      if (height > significant * peak_) {
        limit((gap.low - std::exchange(last_jump, gap.high)) / steps_per_piece, gap.low);
      }
      const double for_the_kink = step_at_kink(gap, smooth_step, std::min(room / 2, gap.low));
      if (for_the_kink < smooth_step) limit(for_the_kink, gap.low);
    }
    return survey;
  }

 private:
  /// Smooth pieces of the waveform that need about the same step.
  struct Pieces {
    double step = INFINITY, time = 0;  ///< of the piece that needs the shortest step
    double variation = 0;              ///< the total variation of all the pieces
  };

  double at(double time) { return formula_({}, time); }

  /// A step that is too long for some pieces errs by about 0.1 × step × their variation. A small fraction of
  /// `area` is tolerated, so that a weak singularity such as √t does not demand an arbitrarily short step.
  WaveformSurvey smooth_need(double area) const {
    double variation = 0, allowed = INFINITY, time = 0;
    for (const auto& [rank, pieces] : pieces_) {
      if (allowed <= pieces.step) break;
      variation += pieces.variation;
      allowed = std::max(pieces.step, significant * area / (0.1 * variation));
      time = pieces.time;
    }
    return {allowed, time};
  }

  double room_around(std::size_t i) const {
    return std::min(i > 0 ? switches_[i].low - switches_[i - 1].high : INFINITY,
                    i + 1 < switches_.size() ? switches_[i + 1].low - switches_[i].high : INFINITY);
  }

  /// Extrapolates each side of a jump from a distance, since round-off swamps forms like sin(x) / x near 0.
  double height_of(const Interval& gap, double reach) {
    const auto side = [&](double edge, double way) {
      return edge + 2 * way < 0 ? at(edge) : 2 * at(edge + way) - at(edge + 2 * way);
    };
    return std::abs(side(gap.high, reach) - side(gap.low, -reach));
  }

  /// A kink needs the same step as a ramp of its slope. The slope is measured at most `room` away.
  double step_at_kink(const Interval& gap, double step, double room) {
    const auto second_difference = [&](double reach) {
      return at(gap.high + reach) - at(gap.high) - at(gap.low) + at(gap.low - reach);
    };
    const auto bend_within = [&](double own) {
      // The curvature on either side drops out of this sum.
      const double reach = std::min(own, room);
      return std::abs(4 * second_difference(reach / 2) - second_difference(reach)) * own / reach;
    };
    while (step > shortest_step_ / 2 && bend_within(step) > peak_ / steps_per_piece) step *= 0.9;
    return step;
  }

  void visit(const Interval& times) {
    if (gave_up_at_) return;
    const Enclosure bounds = formula_.enclose({}, times);
    if (std::isnan(bounds.range.low)) return;  // Waveform::check refuses it
    const double width = times.width();
    if (bounds.range.width() <= noise * peak_ && width > shortest_step_) {
      area_ += width * bounds.range.mignitude();
      return note_peak(bounds.range.mignitude());
    }
    const bool is_smooth = bounds.regularity == Regularity::smooth;
    if (is_smooth && bounds.unresolved <= unseen * peak_ && is_followed(times)) return;
    if (width < finest_) return note_switch(times);

    // Bounds that never tighten, such as those of t > t, must not cause endless bisection.
    constexpr std::int64_t most_cells = 50'000'000;
    if (++cells_ > most_cells ||
        (width < shortest_step_ && is_smooth && smooth_need(peak_ * step_).longest_step < shortest_step_)) {
      gave_up_at_ = times.low;
    }
    const double middle = times.low + width / 2;
    visit({times.low, middle});
    visit({middle, times.high});
  }

  void note_peak(double size) {
    if (std::isfinite(size)) peak_ = std::max(peak_, size);
  }

  /// Whether six samples resolve a smooth piece. If so, records the step 1 / ω of the sine that has the
  /// waveform's peak and the piece's fifth derivative.
  bool is_followed(const Interval& times) {
    std::array<double, 6> f{};
    const double spacing = times.width() / 5;
    for (int i = 0; i < 6; ++i) note_peak(std::abs(f[i] = at(times.low + i * spacing)));
    const double difference = std::abs(f[5] - f[0] - 5 * (f[4] - f[1]) + 10 * (f[3] - f[2]));
    if (!std::isfinite(difference)) return true;  // Waveform::check refuses it
    if (difference > significant * peak_) return false;
    double variation = 0;
    for (int i = 0; i < 5; ++i) {
      variation += std::abs(f[i + 1] - f[i]);
      area_ += spacing * std::abs(f[i + 1] + f[i]) / 2;
    }
    if (difference <= noise * peak_) return true;
    const double step = spacing * std::pow(peak_ / difference, 0.2);
    Pieces& alike = pieces_[static_cast<int>(std::floor(4 * std::log2(step)))];
    alike = {std::min(step, alike.step), step < alike.step ? times.low : alike.time,
             alike.variation + variation};
    return true;
  }

  void note_switch(const Interval& times) {
    if (!switches_.empty() && times.low - switches_.back().high < shortest_step_ / 5) {
      switches_.back().high = times.high;
      if (switches_.back().width() > 10 * shortest_step_) gave_up_at_ = times.low;
    } else {
      switches_.push_back({std::max(0.0, times.low - finest_), times.high});
    }
    for (const double time : {times.low, times.high}) note_peak(std::abs(at(time)));
  }

  const Formula& formula_;
  double step_, shortest_step_, finest_;
  double peak_, area_ = 0;
  std::map<int, Pieces> pieces_;  // by quarter octaves of their step
  std::vector<Interval> switches_;
  std::int64_t cells_ = 0;
  std::optional<double> gave_up_at_;
};

}  // namespace

WaveformSurvey survey_waveform(const Formula& formula, double end_time, double step) {
  if (!(end_time > 0)) return {INFINITY, 0, {}};
  // Tolerances are relative to the peak. If these samples miss it, the survey is repeated with the true one.
  constexpr int samples = 1000;
  double peak = 0;
  for (int i = 0; i < samples; ++i) {
    const double size = std::abs(formula({}, end_time * (i + 0.382) / samples));
    if (std::isfinite(size)) peak = std::max(peak, size);
  }
  Surveyor first(formula, end_time, step, peak);
  return first.peak() > 1.1 * peak ? Surveyor(formula, end_time, step, first.peak()).result()
                                   : first.result();
}

}  // namespace curlew::signal

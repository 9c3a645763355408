#include "results/amplitude_curves.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

namespace curlew::results {
namespace {

/// Between samples that are further apart than this share, a curve is not known.
constexpr double widest_gap = 0.06;

bool are_close(double low, double high) { return high - low <= widest_gap * high; }

/// A curve's values against the frequency, for one of its directions.
class Trace {
 public:
  Trace(std::span<const double> hertz, std::span<const Complex> curve, std::int64_t direction)
      : hertz_(hertz), values_(curve.subspan(direction)), stride_(std::ssize(curve) / std::ssize(hertz)) {
    Complex turn;
    for (std::int64_t i = 1; i < std::ssize(hertz); ++i) turn += (*this)[i] * std::conj((*this)[i - 1]);
    if (turn.imag() == 0) return;
    radians_per_hertz_ =
        std::arg(turn) * static_cast<double>(hertz.size() - 1) / (hertz.back() - hertz.front());
  }

  Complex operator[](std::int64_t at) const { return values_[at * stride_]; }

  /// The least and the largest magnitude within a share of a sample's frequency.
  std::pair<double, double> range_around(std::int64_t at, double shift) const {
    const double reach = shift * hertz_[at];
    const double unseen = std::max(unseen_change(at - 2, reach), unseen_change(at - 1, reach));
    double least = std::abs((*this)[at]) - unseen, most = std::abs((*this)[at]) + unseen;
    for (const int way : {-1, 1}) {
      const double end = hertz_[at] * (1 + way * shift);
      for (std::int64_t i = at; way * (end - hertz_[i]) > 0 && is_known_above(std::min(i, i + way));
           i += way) {
        const Complex from = (*this)[i];
        const Complex change =
            std::min((end - hertz_[i]) / (hertz_[i + way] - hertz_[i]), 1.0) * ((*this)[i + way] - from);
        // A complex value may pass close by 0 between its samples.
        const double nearest = std::norm(change) > 0 ? std::clamp(-std::real(from / change), 0.0, 1.0) : 0;
        least = std::min(least, std::abs(from + nearest * change));
        most = std::max(most, std::abs(from + change));
      }
    }
    return {least, most};
  }

 private:
  bool is_known_above(std::int64_t at) const {
    return at >= 0 && at + 1 < std::ssize(hertz_) && are_close(hertz_[at], hertz_[at + 1]);
  }

  /// Beside a resonance that is narrower than the samples' spacing, the curve is steeper than their chords,
  /// in either direction. The third difference of four samples shows such a one, once a line's delay is taken
  /// out.
  double unseen_change(std::int64_t first, double reach) const {
    constexpr std::int64_t samples = 4;
    first = std::max<std::int64_t>(std::min(first, std::ssize(hertz_) - samples), 0);
    for (std::int64_t i = first; i + 1 < first + samples; ++i) {
      if (!is_known_above(i)) return 0;
    }
    const double spacing = (hertz_[first + samples - 1] - hertz_[first]) / (samples - 1);
    Complex difference;
    for (std::int64_t i = first; i < first + samples; ++i) {
      Complex term = std::polar(6.0, -radians_per_hertz_ * hertz_[i]) * (*this)[i];
      for (std::int64_t j = first; j < first + samples; ++j) {
        if (j != i) term *= spacing / (hertz_[i] - hertz_[j]);
      }
      difference += term;
    }
    // This is the slope of a pole that lies a sixth of the spacing from a sample.
    return 2 * std::abs(difference) * std::min(reach / spacing, 1.0);
  }

  std::span<const double> hertz_;
  std::span<const Complex> values_;
  std::int64_t stride_;
  double radians_per_hertz_ = 0;
};

/// Whether each value of `other` is near one that `own` takes within the shift.
bool covers(const AmplitudeCurves& own, const AmplitudeCurves& other, double error) {
  const std::int64_t count = std::ssize(own.hertz);
  for (std::size_t curve = 0; curve < own.curves.size(); ++curve) {
    const double slack = error * own.peaks[curve];
    for (std::int64_t direction = 0; direction < std::ssize(own.curves[curve]) / count; ++direction) {
      const Trace trace(own.hertz, own.curves[curve], direction),
          others(other.hertz, other.curves[curve], direction);
      for (std::int64_t at = 0; at < count; ++at) {
        const double wanted = std::abs(others[at]);
        if (std::abs(wanted - std::abs(trace[at])) <= slack) continue;
        const auto [least, most] = trace.range_around(at, shift_per_error * error);
        if (wanted < least - slack || wanted > most + slack) return false;
      }
    }
  }
  return true;
}

/// A mode that has just crossed an end of the band has no partner.
std::optional<double> distance_of_modes(const AmplitudeCurves& own, const AmplitudeCurves& other) {
  std::optional<double> worst;
  for (std::size_t i = 0; i < own.hertz.size() && !other.hertz.empty(); ++i) {
    const auto shift_to = [&](double hertz) { return std::abs(hertz / own.hertz[i] - 1); };
    const auto partner = std::ranges::min_element(other.hertz, {}, shift_to);
    if (shift_to(*partner) > widest_gap / 2 && own.hertz.size() != other.hertz.size()) continue;
    worst = std::max(worst.value_or(0), shift_to(*partner) / shift_per_error);
    for (std::size_t curve = 0; curve < own.curves.size(); ++curve) {
      const double change =
          std::abs(own.curves[curve][i] - other.curves[curve][partner - other.hertz.begin()]) /
          own.peaks[curve];
      if (change > *worst) worst = change;
    }
  }
  return worst;
}

}  // namespace

AmplitudeCurves AmplitudeCurves::of(const Dataset& result) {
  const std::shared_ptr<const ResultTable> table = result.table();
  AmplitudeCurves own{result.rows == Dataset::Rows::modes, table->read(frequency_axis.columns).front()};
  if (!own.are_modes) own.hertz.erase(std::unique(own.hertz.begin(), own.hertz.end()), own.hertz.end());
  std::vector<std::string> units;
  std::map<std::string, double> strongest;
  for (const Variable& variable : result.variables) {
    if (variable.measure == Measure::none) continue;
    const ResultTable::Columns columns = table->read(variable.columns);
    const bool is_complex = !variable.whole.empty();
    for (std::size_t first = 0; first < columns.size(); first += is_complex ? 2 : 1) {
      std::vector<Complex>& curve = own.curves.emplace_back();
      double& peak = own.peaks.emplace_back();
      for (std::size_t row = 0; row < columns[first].size(); ++row) {
        const Complex value(columns[first][row], is_complex ? columns[first + 1][row] : 0);
        curve.push_back(variable.measure == Measure::power ? std::sqrt(std::abs(value)) : value);
        peak = std::fmax(peak, std::abs(curve.back()));
      }
      units.push_back(variable.unit);
      strongest[variable.unit] = std::max(strongest[variable.unit], peak);
    }
  }
  for (std::size_t i = 0; i < units.size(); ++i) {
    own.peaks[i] = std::max(own.peaks[i], strongest[units[i]] / 10);
  }
  return own;
}

AmplitudeCurves AmplitudeCurves::without(const std::vector<double>& left_out) const {
  AmplitudeCurves rest{are_modes, {}, std::vector<std::vector<Complex>>(curves.size()), peaks};
  for (std::size_t at = 0; at < hertz.size(); ++at) {
    if (std::ranges::count(left_out, hertz[at]) > 0) continue;
    rest.hertz.push_back(hertz[at]);
    for (std::size_t curve = 0; curve < curves.size(); ++curve) {
      const std::size_t each = curves[curve].size() / hertz.size();
      std::ranges::copy(std::span(curves[curve]).subspan(at * each, each),
                        std::back_inserter(rest.curves[curve]));
    }
  }
  return rest.hertz.empty() ? *this : rest;
}

double AmplitudeCurves::steepness() const {
  double steepest = 0;
  for (std::size_t curve = 0; !are_modes && curve < curves.size(); ++curve) {
    const std::vector<Complex>& values = curves[curve];
    const std::size_t per_frequency = values.size() / hertz.size();
    for (std::size_t row = per_frequency; row < values.size(); ++row) {
      const double low = hertz[row / per_frequency - 1], high = hertz[row / per_frequency];
      if (!are_close(low, high)) continue;
      const double change = std::abs(std::abs(values[row]) - std::abs(values[row - per_frequency]));
      steepest = std::fmax(steepest, change / (peaks[curve] * std::log(high / low)));
    }
  }
  return steepest;
}

double AmplitudeCurves::weakest_share() const {
  if (peaks.empty()) return 1;
  const auto [weakest, strongest] = std::ranges::minmax(peaks);
  return strongest > 0 ? weakest / strongest : 1;
}

std::optional<double> AmplitudeCurves::distance_to(const AmplitudeCurves& other) const {
  if (curves.size() != other.curves.size()) return std::nullopt;
  if (are_modes) return distance_of_modes(*this, other);
  if (curves.empty() || hertz != other.hertz || curves[0].size() != other.curves[0].size()) {
    return std::nullopt;
  }
  double low = 1e-8, high = 2;
  while (high > 1.02 * low) {
    const double middle = std::sqrt(low * high);
    (covers(*this, other, middle) && covers(other, *this, middle) ? high : low) = middle;
  }
  return high;
}

}  // namespace curlew::results

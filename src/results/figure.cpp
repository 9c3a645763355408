#include "results/figure.hpp"

namespace curlew::results {

void Axis::include(double value) {
  if (constexpr double huge = 1e300; !(std::abs(value) < huge)) return;
  low = std::min(low, value);
  high = std::max(high, value);
}

double Axis::tick_spacing(double most_ticks) const {
  const double least = (high - low) / most_ticks;
  const double decade = std::pow(10, std::floor(std::log10(least)));
  return decade * (least > 5 * decade ? 10 : least > 2 * decade ? 5 : least > decade ? 2 : 1);
}

void Axis::widen_if_flat() {
  if (low > high) low = high = 0;
  const double size = std::max(std::abs(low), std::abs(high));
  if (constexpr double least_share = 1e-4, tiny = 1e-290; size < tiny || high - low < least_share * size) {
    const double margin = size < tiny ? 1 : least_share * size;
    low -= margin;
    high += margin;
  }
}

void Axis::round_off() {
  widen_if_flat();
  const double spacing = tick_spacing(usual_ticks);
  constexpr double slack = 0.02;
  low = spacing * std::floor(low / spacing + slack);
  high = spacing * std::ceil(high / spacing - slack);
}

int histogram_bins(std::size_t values) { return values < 200 ? 10 : values < 1000 ? 20 : 40; }

Series histogram(const std::string& name, const std::vector<double>& values, const Axis& axis) {
  const int bins = histogram_bins(values.size());
  const double width = (axis.high - axis.low) / bins;
  std::vector<double> counts(bins);
  for (const double value : values) {
    if (value >= axis.low && value <= axis.high) {
      ++counts[std::min(bins - 1, static_cast<int>((value - axis.low) / width))];
    }
  }
  Series outline{name};
  for (int bin = 0; bin < bins; ++bin) {
    outline.x.insert(outline.x.end(), {axis.low + bin * width, axis.low + (bin + 1) * width});
    outline.y.insert(outline.y.end(), 2, counts[bin]);
  }
  return outline;
}

Chart histogram_chart(const std::string& caption, Axis axis, const std::string& items,
                      const std::vector<double>& values) {
  for (const double value : values) axis.include(value);
  if (axis.low > axis.high) return {};
  axis.round_off();
  return {caption, axis, {items, "", 0, 1}, {histogram("", values, axis)}};
}

}  // namespace curlew::results

#include "report/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

namespace curlew {
namespace {

/// One, two or five times a power of ten.
double tick_spacing(const Axis& axis, double most_ticks) {
  const double least = (axis.high - axis.low) / most_ticks;
  const double decade = std::pow(10, std::floor(std::log10(least)));
  return decade * (least > 5 * decade ? 10 : least > 2 * decade ? 5 : least > decade ? 2 : 1);
}

/// So that a constant has an axis too.
void widen_if_flat(Axis& axis) {
  if (axis.low > axis.high) axis.low = axis.high = 0;
  const double size = std::max(std::abs(axis.low), std::abs(axis.high));
  if (constexpr double least_share = 1e-4, tiny = 1e-290;
      size < tiny || axis.high - axis.low < least_share * size) {
    const double margin = size < tiny ? 1 : least_share * size;
    axis.low -= margin;
    axis.high += margin;
  }
}

struct Scale {
  std::string name;
  std::vector<std::pair<double, std::string>> ticks;
};

/// With a prefix on its unit, or else a power of ten.
Scale scale_of(const Axis& axis, double most_ticks) {
  const double size = std::max(std::abs(axis.low), std::abs(axis.high));
  int exponent = 3 * static_cast<int>(std::floor(std::log10(size) / 3));
  constexpr std::array prefixes{"a", "f", "p", "n", "µ", "m", "", "k", "M", "G", "T", "P"};
  const int prefix = exponent / 3 + 6;
  const bool is_bare = axis.unit.empty() || axis.unit.starts_with("dB") || axis.unit == "°";
  if (is_bare && size > 1e-2 && size < 1e5) exponent = 0;

  std::string unit = axis.unit;
  if (!is_bare && unit.find("²") == std::string::npos && prefix >= 0 && prefix < std::ssize(prefixes)) {
    unit = prefixes[prefix] + unit;
  } else if (exponent != 0) {
    unit = fmt::format("1e{}{}{}", exponent, unit.empty() ? "" : " ", unit);
  }

  Scale scale{unit.empty() ? axis.quantity : fmt::format("{} ({})", axis.quantity, unit)};
  const double spacing = tick_spacing(axis, most_ticks), factor = std::pow(10, -exponent);
  constexpr double round_off = 1e-6;
  const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(spacing * factor) + round_off)));
  for (auto i = std::llround(std::ceil(axis.low / spacing - round_off));
       static_cast<double>(i) <= axis.high / spacing + round_off; ++i) {
    const double value = static_cast<double>(i) * spacing;
    scale.ticks.emplace_back(value, fmt::format("{:.{}f}", value * factor, decimals));
  }
  return scale;
}

constexpr double usual_ticks = 8;

}  // namespace

void Axis::include(double value) {
  if (constexpr double huge = 1e300; !(std::abs(value) < huge)) return;
  low = std::min(low, value);
  high = std::max(high, value);
}

void Axis::round_off() {
  widen_if_flat(*this);
  const double spacing = tick_spacing(*this, usual_ticks);
  constexpr double slack = 0.02;
  low = spacing * std::floor(low / spacing + slack);
  high = spacing * std::ceil(high / spacing - slack);
}

Frame::Frame(Axis x, Axis y, double width, double height)
    : x_(std::move(x)), y_(std::move(y)), width_(width), height_(height) {
  widen_if_flat(x_);
  widen_if_flat(y_);
}

Svg::Place Frame::operator()(double x, double y) const {
  return {left + width_ * (x - x_.low) / (x_.high - x_.low),
          top + height_ * (y_.high - y) / (y_.high - y_.low)};
}

void Frame::draw(Svg& svg) const {
  const Scale across = scale_of(x_, std::max(2.0, usual_ticks * width_ / most_width)),
              up = scale_of(y_, std::max(2.0, (usual_ticks + 2) * height_ / most_height));
  std::string grid;
  for (const auto& [value, label] : across.ticks) {
    const Svg::Place foot = (*this)(value, y_.low);
    grid += Svg::line_through({foot, {foot.x, top}});
    svg.text({foot.x, foot.y + 18}, label, Svg::Anchor::middle);
  }
  for (const auto& [value, label] : up.ticks) {
    const Svg::Place start = (*this)(x_.low, value);
    grid += Svg::line_through({start, {left + width_, start.y}});
    svg.text({left - 6, start.y + 4}, label, Svg::Anchor::end);
  }
  svg.path(grid, "grid");
  svg.path(fmt::format("M{} {}h{:.1f}v{:.1f}H{}z", left, top, width_, height_, left), "outline");
  svg.text({left + width_ / 2, top + height_ + 39}, across.name, Svg::Anchor::middle);
  svg.text({13, top + height_ / 2}, up.name, Svg::Anchor::middle, true);
}

}  // namespace curlew

#include "report/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/text.hpp"

namespace curlew::report {
namespace {

struct Scale {
  std::string name;
  std::vector<std::pair<double, std::string>> ticks;
};

/// Scales an axis by an SI prefix on its unit, or else by a power of ten.
Scale scale_of(const results::Axis& axis, double most_ticks) {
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
  const double spacing = axis.tick_spacing(most_ticks), factor = std::pow(10, -exponent);
  constexpr double round_off = 1e-6;
  const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(spacing * factor) + round_off)));
  for (auto i = std::llround(std::ceil(axis.low / spacing - round_off));
       static_cast<double>(i) <= axis.high / spacing + round_off; ++i) {
    const double value = static_cast<double>(i) * spacing;
    scale.ticks.emplace_back(value, fmt::format("{:.{}f}", value * factor, decimals));
  }
  return scale;
}

}  // namespace

std::string_view Svg::colour(std::size_t series) {
  // The palette of Okabe and Ito.
  constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"};
  return colours[series % colours.size()];
}

std::string Svg::line_through(const std::vector<Place>& places) {
  std::string data;
  for (bool is_drawing = false; const auto& [x, y] : places) {
    const bool is_finite = std::isfinite(x) && std::isfinite(y);
    if (is_finite) data += fmt::format("{}{:.1f} {:.1f}", is_drawing ? 'L' : 'M', x, y);
    is_drawing = is_finite;
  }
  return data;
}

void Svg::path(std::string_view data, std::string_view style_class, std::string_view colour) {
  content_ += fmt::format(R"(<path class="{}"{} d="{}"/>)", style_class,
                          colour.empty() ? "" : fmt::format(R"( color="{}")", colour), data);
}

void Svg::text(Place at, std::string_view words, Anchor anchor, bool is_upright) {
  constexpr std::array anchors{"start", "middle", "end"};
  content_ += fmt::format(R"svg(<text transform="translate({:.1f} {:.1f}){}" text-anchor="{}">{}</text>)svg",
                          at.x, at.y, is_upright ? " rotate(-90)" : "", anchors[static_cast<int>(anchor)],
                          as_markup(words));
}

std::string Svg::figure(std::string_view caption, const std::vector<std::string>& legend) const {
  std::string keys;
  for (std::size_t series = 0; legend.size() > 1 && series < legend.size(); ++series) {
    keys += fmt::format(R"( <span><i style="background:{}"></i>{}</span>)", colour(series),
                        as_markup(legend[series]));
  }
  return fmt::format(
      "<figure><figcaption><b>{0}</b>{1}</figcaption>\n"
      "<svg viewBox=\"0 0 {2} {3}\" role=\"img\" aria-label=\"{0}\">{4}</svg></figure>\n",
      as_markup(caption), keys, width, height, content_);
}

Frame::Frame(results::Axis x, results::Axis y, double width, double height)
    : x_(std::move(x)), y_(std::move(y)), width_(width), height_(height) {
  x_.widen_if_flat();
  y_.widen_if_flat();
}

Svg::Place Frame::operator()(double x, double y) const {
  return {left + width_ * (x - x_.low) / (x_.high - x_.low),
          top + height_ * (y_.high - y) / (y_.high - y_.low)};
}

void Frame::draw(Svg& svg) const {
  const Scale across = scale_of(x_, std::max(2.0, results::Axis::usual_ticks * width_ / most_width)),
              up = scale_of(y_, std::max(2.0, (results::Axis::usual_ticks + 2) * height_ / most_height));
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

}  // namespace curlew::report

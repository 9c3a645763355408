#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/vec3.hpp"
#include "report/figures.hpp"
#include "report/frame.hpp"

namespace curlew::report {
namespace {

constexpr int pixels = results::HeatMap::pixels, shades = 32;

/// From dark blue through green to yellow, ever lighter.
std::string colour_of(int shade) {
  constexpr std::array<Point, 5> stops{
      {{60, 10, 90}, {55, 85, 140}, {35, 145, 140}, {100, 200, 95}, {250, 230, 40}}};
  const double place = (stops.size() - 1.0) * (shade + 0.5) / shades;
  const auto below = static_cast<std::size_t>(place);
  const Point mix = stops[below] + (place - static_cast<double>(below)) * (stops[below + 1] - stops[below]);
  return fmt::format("rgb({:.0f},{:.0f},{:.0f})", mix.x, mix.y, mix.z);
}

}  // namespace

std::string html_of(const results::HeatMap& map) {
  results::Axis decades;
  for (const double value : map.values) decades.include(std::log10(value));
  if (decades.low > decades.high) return "";
  constexpr double most_decades = 6, least_decades = 0.1;
  decades.low = std::clamp(decades.low, decades.high - most_decades, decades.high - least_decades);
  const auto shade_at = [&](int pixel) {
    const double share = (std::log10(map.values[pixel]) - decades.low) / (decades.high - decades.low);
    return std::isfinite(share) ? std::clamp(static_cast<int>(share * shades), 0, shades - 1) : -1;
  };

  const results::Axis &x = map.x, &y = map.y;
  constexpr double room = Frame::most_width - 90;
  const double aspect = std::clamp((x.high - x.low) / (y.high - y.low), 0.4, 4.0);
  const double width = std::min(room, aspect * Frame::most_height), height = width / aspect;

  std::array<std::string, shades> patches;
  for (int first = 0, end = 1; first < pixels * pixels; first = end++) {
    while (end % pixels != 0 && shade_at(end) == shade_at(first)) ++end;
    if (shade_at(first) < 0) continue;
    const int row = first / pixels;
    patches[shade_at(first)] +=
        fmt::format("M{:.1f} {:.1f}h{:.1f}", Frame::left + width * (first % pixels) / pixels,
                    Frame::top + height * (1 - (row + 0.5) / pixels), width * (end - first) / pixels + 0.1);
  }

  Svg svg;
  Frame(x, y, width, height).draw(svg);
  const double bar = Frame::left + width + 24;
  for (int shade = 0; shade < shades; ++shade) {
    svg.path(patches[shade], "pixels", colour_of(shade));
    svg.path(fmt::format("M{:.1f} {:.1f}v{:.1f}", bar, Frame::top + height * (shades - shade) / shades,
                         -height / shades - 0.5),
             "bar", colour_of(shade));
  }
  for (const double share : {0.0, 0.5, 1.0}) {
    svg.text({bar + 12, Frame::top + height * (1 - share) + 4},
             fmt::format("{:.3g}", std::pow(10, std::lerp(decades.low, decades.high, share))),
             Svg::Anchor::start);
  }
  return svg.figure(map.caption);
}

}  // namespace curlew::report

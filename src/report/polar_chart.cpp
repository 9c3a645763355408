#include <fmt/format.h>

#include <algorithm>

#include "core/constants.hpp"
#include "report/figures.hpp"
#include "report/svg.hpp"

namespace curlew::report {

std::string html_of(const results::PolarChart& chart) {
  const auto& [caption, series, spokes] = chart;
  results::Axis levels;
  for (const results::Series& own : series) {
    for (const double level : own.y) levels.include(level);
  }
  if (levels.low > levels.high) return "";
  constexpr double ring_spacing = 10, rings = 4, radius = Svg::height / 2 - 24;
  const double rim = 5 * std::ceil(levels.high / 5);
  const auto place = [](double degrees, double share) {
    return Svg::Place{Svg::width / 2 + share * radius * std::sin(two_pi * degrees / 360),
                      Svg::height / 2 - share * radius * std::cos(two_pi * degrees / 360)};
  };

  Svg svg;
  for (int degrees = 0; degrees < 180; degrees += 30) {
    svg.path(Svg::line_through({place(degrees, 1), place(degrees, -1)}), "grid");
  }
  for (int ring = 0; ring < rings; ++ring) {
    std::vector<Svg::Place> circle;
    for (int degrees = 0; degrees <= 360; degrees += 3) circle.push_back(place(degrees, 1 - ring / rings));
    svg.path(Svg::line_through(circle), ring == 0 ? "outline" : "grid");
  }
  for (int spoke = 0; spoke < std::ssize(spokes); ++spoke) {
    const Svg::Place at = place(90 * spoke, 1.07);
    svg.text({at.x, at.y + 4}, spokes[spoke],
             spoke % 2 == 0 ? Svg::Anchor::middle
             : spoke == 1   ? Svg::Anchor::start
                            : Svg::Anchor::end);
  }

  std::vector<std::string> legend;
  for (const results::Series& own : series) {
    std::vector<Svg::Place> line(own.x.size());
    std::transform(own.x.begin(), own.x.end(), own.y.begin(), line.begin(),
                   [&](double degrees, double level) {
                     return place(degrees, std::max(1 + (level - rim) / (rings * ring_spacing), 0.0));
                   });
    svg.path(Svg::line_through(line), "line", Svg::colour(legend.size()));
    legend.push_back(own.name);
  }
  for (int ring = 0; ring < rings; ++ring) {
    svg.text(place(15, 0.97 - ring / rings), fmt::format("{}", rim - ring * ring_spacing),
             Svg::Anchor::start);
  }
  return svg.figure(caption, legend);
}

}  // namespace curlew::report

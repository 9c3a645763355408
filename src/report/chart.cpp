#include <fmt/format.h>

#include <algorithm>

#include "report/figures.hpp"
#include "report/frame.hpp"

namespace curlew::report {
namespace {

/// Keeps the lowest and the highest point in each half pixel, which looks the same as the whole line.
std::vector<Svg::Place> thinned(const std::vector<Svg::Place>& places) {
  std::vector<Svg::Place> kept;
  for (auto first = places.begin(); first != places.end();) {
    const auto end = std::find_if(first + 1, places.end(), [&](const Svg::Place& place) {
      return !(std::abs(place.x - first->x) < 0.5) || std::isfinite(place.y) != std::isfinite(first->y);
    });
    const auto [low, high] =
        std::minmax_element(first, end, [](const Svg::Place& a, const Svg::Place& b) { return a.y < b.y; });
    kept.push_back(*std::min(low, high));
    if (low != high) kept.push_back(*std::max(low, high));
    first = end;
  }
  return kept;
}

void draw(const results::Series& series, const Frame& frame, std::string_view colour, Svg& svg) {
  std::vector<Svg::Place> places(series.x.size());
  std::transform(series.x.begin(), series.x.end(), series.y.begin(), places.begin(), frame);
  if (series.style == results::Series::Style::line)
    svg.path(Svg::line_through(thinned(places)), "line", colour);

  constexpr std::size_t few = 20, most_dots = 3000;
  if (series.style == results::Series::Style::line && places.size() > few) return;
  std::string dots, stems;
  for (std::size_t i = 0; i < places.size(); i += 1 + places.size() / most_dots) {
    dots += Svg::line_through({places[i], places[i]});
    if (series.style == results::Series::Style::stems)
      stems += Svg::line_through({places[i], frame(series.x[i], 0)});
  }
  if (!stems.empty()) svg.path(stems, "line", colour);
  svg.path(dots, places.size() > 5 * few ? "specks" : "dots", colour);
}

}  // namespace

std::string html_of(const results::Chart& chart) {
  const auto& [caption, x, y, series, keeps_shapes] = chart;
  results::Axis across = x, up = y;
  std::vector<std::string> legend;
  bool has_points = false;
  for (const results::Series& own : series) {
    for (std::size_t i = 0; i < own.x.size(); ++i) {
      across.include(own.x[i]);
      up.include(own.y[i]);
      has_points = has_points || std::isfinite(own.x[i] + own.y[i]);
    }
    if (own.style == results::Series::Style::stems) up.include(0);
    legend.push_back(own.name);
  }
  if (!has_points) return "";
  if (series[0].style != results::Series::Style::line) across.round_off();
  up.round_off();

  if (keeps_shapes) {
    const double scale =
        std::max((across.high - across.low) / Frame::most_width, (up.high - up.low) / Frame::most_height);
    for (const auto& [axis, length] : {std::pair{&across, Frame::most_width}, {&up, Frame::most_height}}) {
      const double middle = (axis->low + axis->high) / 2;
      axis->include(middle - scale * length / 2);
      axis->include(middle + scale * length / 2);
    }
  }

  const Frame frame(across, up);
  Svg svg;
  frame.draw(svg);
  for (std::size_t i = 0; i < series.size(); ++i) draw(series[i], frame, Svg::colour(i), svg);
  return svg.figure(caption, legend);
}

}  // namespace curlew::report

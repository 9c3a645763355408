#include "report/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <complex>

#include "core/constants.hpp"
#include "core/vec3.hpp"
#include "report/svg.hpp"

namespace curlew::report {
namespace {

using Style = results::Series::Style;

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
  if (series.style == Style::line) svg.path(Svg::line_through(thinned(places)), "line", colour);

  constexpr std::size_t few = 20, most_dots = 3000;
  if (series.style == Style::line && places.size() > few) return;
  std::string dots, stems;
  for (std::size_t i = 0; i < places.size(); i += 1 + places.size() / most_dots) {
    dots += Svg::line_through({places[i], places[i]});
    if (series.style == Style::stems) stems += Svg::line_through({places[i], frame(series.x[i], 0)});
  }
  if (!stems.empty()) svg.path(stems, "line", colour);
  svg.path(dots, places.size() > 5 * few ? "specks" : "dots", colour);
}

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
    if (own.style == Style::stems) up.include(0);
    legend.push_back(own.name);
  }
  if (!has_points) return "";
  if (series[0].style != Style::line) across.round_off();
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
    std::ranges::transform(own.x, own.y, line.begin(), [&](double degrees, double level) {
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

std::string html_of(const results::SmithChart& chart) {
  constexpr double radius = Svg::height / 2 - 24;
  const auto place = [](std::complex<double> s) {
    return Svg::Place{Svg::width / 2 + radius * s.real(), Svg::height / 2 - radius * s.imag()};
  };
  const auto of_impedance = [&](std::complex<double> z) { return place((z - 1.0) / (z + 1.0)); };
  Svg svg;
  // Either part of the impedance runs to infinity as the tangent of an angle.
  const auto trace = [&](double from_degrees, const auto& impedance_at, std::string_view style) {
    std::vector<Svg::Place> line;
    for (int i = 0; i <= 90; ++i) {
      line.push_back(
          of_impedance(impedance_at(std::tan(std::lerp(from_degrees, 90, i / 90.0) * two_pi / 360))));
    }
    svg.path(Svg::line_through(line), style);
  };
  trace(
      0, [](double r) { return r; }, "grid");
  trace(
      -90, [](double x) { return std::complex(0.0, x); }, "outline");
  for (const double level : {0.2, 0.5, 1.0, 2.0, 5.0}) {
    trace(
        -90, [&](double x) { return std::complex(level, (1 + level) * x); }, "grid");
    svg.text(of_impedance(level), fmt::format("{}", level), Svg::Anchor::start);
    for (const double x : {level, -level}) {
      trace(
          0, [&](double r) { return std::complex((1 + level) * r, x); }, "grid");
      const Svg::Place at = place(1.1 * std::complex(-1.0, x) / std::complex(1.0, x));
      svg.text({at.x, at.y + 4}, fmt::format("{}j", x), Svg::Anchor::middle);
    }
  }
  std::vector<std::string> legend;
  for (const results::Series& own : chart.series) {
    std::vector<Svg::Place> line(own.x.size());
    std::ranges::transform(own.x, own.y, line.begin(), [&](double real, double imaginary) {
      return place({real, imaginary});
    });
    if (line.empty()) continue;
    svg.path(Svg::line_through(line), "line", Svg::colour(legend.size()));
    svg.path(Svg::line_through({line.front(), line.front()}), "dots", Svg::colour(legend.size()));
    legend.push_back(own.name);
  }
  return legend.empty() ? "" : svg.figure(chart.caption, legend);
}

std::string html_of(const results::Drawing& drawing) {
  results::Axis x, y;
  for (const results::Drawing::Layer& layer : drawing.layers) {
    const auto include = [&](const auto& corners) {
      for (const auto& [across, up] : corners) {
        x.include(across);
        y.include(up);
      }
    };
    std::ranges::for_each(layer.triangles, include);
    std::ranges::for_each(layer.edges, include);
  }
  if (x.low > x.high) return "";
  const double scale = 0.92 * std::min(Svg::width / (x.high - x.low), Svg::height / (y.high - y.low));
  const auto place = [&](const results::Drawing::Place& at) {
    return Svg::Place{Svg::width / 2 + scale * (at[0] - (x.low + x.high) / 2),
                      Svg::height / 2 - scale * (at[1] - (y.low + y.high) / 2)};
  };
  Svg svg;
  std::vector<std::string> legend;
  for (const auto& [name, triangles, edges] : drawing.layers) {
    std::string faces, lines;
    for (const auto& [a, b, c] : triangles) {
      // Triangles that turn the same way fill their union once.
      const bool turns_left = (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
      faces += Svg::line_through({place(a), place(turns_left ? b : c), place(turns_left ? c : b)});
    }
    for (const auto& [from, to] : edges) lines += Svg::line_through({place(from), place(to)});
    svg.path(faces, "faces", Svg::colour(legend.size()));
    svg.path(lines, "edges", Svg::colour(legend.size()));
    legend.push_back(faces.empty() && lines.empty() ? "" : name);
  }
  for (const auto& [at, label] : drawing.labels) {
    svg.text({place(at).x + 8, place(at).y - 8}, label, Svg::Anchor::start);
  }
  return svg.figure(drawing.caption, legend);
}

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

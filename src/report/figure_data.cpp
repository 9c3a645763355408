#include "report/figure_data.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace curlew::report {
namespace {

using results::Json;

/// A line keeps the lowest and the highest point of each stretch, and so its envelope.
Json encoded(const results::Series& series) {
  constexpr std::ptrdiff_t most_stretches = 4000;
  const std::ptrdiff_t count = std::ssize(series.y), stretch = 1 + count / most_stretches;
  std::vector<double> x, y;
  const auto keep = [&](auto value) {
    x.push_back(series.x[value - series.y.begin()]);
    y.push_back(*value);
  };
  const bool is_line = series.style == results::Series::Style::line;
  for (std::ptrdiff_t first = 0; first < count; first += stretch) {
    const auto start = series.y.begin() + first;
    const auto [low, high] =
        std::minmax_element(start, start + (is_line ? std::min(stretch, count - first) : 1));
    keep(std::min(low, high));
    if (low != high) keep(std::max(low, high));
  }
  constexpr std::array styles{"line", "dots", "stems"};
  return {{"name", series.name}, {"style", styles.at(static_cast<int>(series.style))}, {"x", x}, {"y", y}};
}

Json encoded(const std::vector<results::Series>& all) {
  Json list = Json::array();
  for (const results::Series& series : all) list.push_back(encoded(series));
  return list;
}

Json encoded(const results::Axis& axis) {
  return {{"quantity", axis.quantity}, {"unit", axis.unit}, {"low", axis.low}, {"high", axis.high}};
}

Json encoded(const results::Chart& chart) {
  return {{"kind", "chart"},       {"caption", chart.caption},        {"x", encoded(chart.x)},
          {"y", encoded(chart.y)}, {"series", encoded(chart.series)}, {"keeps_shapes", chart.keeps_shapes}};
}

Json encoded(const results::PolarChart& chart) {
  return {{"kind", "polar"},
          {"caption", chart.caption},
          {"series", encoded(chart.series)},
          {"spokes", chart.spokes}};
}

Json encoded(const results::SmithChart& chart) {
  return {{"kind", "smith"}, {"caption", chart.caption}, {"series", encoded(chart.series)}};
}

Json encoded(const results::HeatMap& map) {
  return {{"kind", "heat_map"},
          {"caption", map.caption},
          {"x", encoded(map.x)},
          {"y", encoded(map.y)},
          {"pixels", results::HeatMap::pixels},
          {"values", map.values}};
}

Json encoded(const results::Drawing& drawing) {
  Json layers = Json::array();
  for (const auto& [name, triangles, edges] : drawing.layers) {
    layers.push_back({{"name", name}, {"triangles", triangles}, {"edges", edges}});
  }
  return {{"kind", "drawing"}, {"caption", drawing.caption}, {"layers", layers}, {"labels", drawing.labels}};
}

}  // namespace

Json data_of(const std::vector<results::Figure>& figures) {
  Json list = Json::array();
  for (const results::Figure& figure : figures) {
    std::visit(
        [&](const auto& own) {
          // Tables and paragraphs are not drawn.
          if constexpr (requires { own.caption; }) list.push_back(encoded(own));
        },
        figure);
  }
  return list;
}

}  // namespace curlew::report

#include "particles/maps/map_survey.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "element/nodes.hpp"
#include "particles/maps/field_map.hpp"

namespace curlew::particles {
namespace {

/// If the file names no columns, the first three are the coordinates, or the first two in short rows.
MapColumns columns_of(const MapTable& table) {
  MapColumns columns(table);
  const ThreeColumns none{-1, -1, -1};
  if (columns.coordinates == none) {
    columns.coordinates = {0, table.width() > 1 ? 1 : -1, table.width() > 5 ? 2 : -1};
  }
  const int first = 1 + *std::max_element(columns.coordinates.begin(), columns.coordinates.end());
  const bool is_unnamed = columns.e == none && columns.b == none;
  for (int i = 0; is_unnamed && i < 3 && first + i < table.width(); ++i) columns.b[i] = first + i;
  return columns;
}

MapGrid unfolded(MapGrid grid, const MapTable& table, bool is_electric) {
  for (const MapMirror& mirror : table.mirrors) {
    grid.unfold(mirror.axis, mirror.position, is_electric ? mirror.flips_e : mirror.flips_b, {table.file});
  }
  return grid;
}

Vec3<double> sample(const MapGrid& grid, const Point& at) {
  std::vector<MapNode<double>> nodes;
  nodes.reserve(grid.values.size());
  for (const Vec3<double>& value : grid.values) nodes.push_back({value});
  const auto axis = [&](int i) { return grid.axis_view(i, grid.axes[i].data()); };
  return VectorTable<double>{{axis(0), axis(1), axis(2)}, false, nodes.data()}(at);
}

}  // namespace

MapSurvey survey(const MapTable& table, const std::vector<std::vector<double>>& points, Log& log) {
  const MapColumns columns = columns_of(table);
  const RowPlaces places(table, columns.coordinates);
  const std::vector<ThreeColumns> vectors{columns.e, columns.b, {-1, columns.h, -1}};
  MapSurvey result{.file = table.file,
                   .format = table.format,
                   .columns = table.columns,
                   .rows = table.rows(),
                   .missing_nodes = places.missing_nodes(vectors)};
  warn_of_missing_nodes(table, result.missing_nodes, log);
  for (const std::string& note : table.notes) log.info(fmt::format("{}: {}", table.file, note));
  for (const MapMirror& mirror : table.mirrors) result.mirrored_axes.push_back(mirror.axis);

  const auto place_of = [](int column, const ThreeColumns& three) {
    return static_cast<int>(std::find(three.begin(), three.end(), column) - three.begin());
  };
  const MapGrid bare = places.grid_of({-1, -1, -1});
  for (int column = 0; column < table.width(); ++column) {
    const int axis = place_of(column, columns.coordinates);
    if (axis < 3) {
      result.axes.push_back({column, std::ssize(bare.axes[axis]), bare.axes[axis].front(),
                             bare.axes[axis].back(), bare.is_even(axis)});
    }
  }
  for (const std::vector<double>& point : points) {
    if (point.size() != result.axes.size()) {
      throw InputError(
          Origin{"--at"},
          fmt::format("this map has {} coordinates. Give as many, in its columns' order and units.",
                      result.axes.size()));
    }
    result.samples.push_back({point, {}});
  }

  for (int column = 0; column < table.width(); ++column) {
    for (const ThreeColumns& vector : vectors) {
      if (place_of(column, vector) == 3) continue;
      result.components.push_back(column);
      const MapGrid grid = unfolded(places.grid_of(vector), table, vector == columns.e);
      for (MapSurvey::Sample& each : result.samples) {
        Point at{};
        for (std::size_t i = 0; i < each.at.size(); ++i) {
          at[place_of(result.axes[i].column, columns.coordinates)] = each.at[i];
        }
        each.values.push_back(sample(grid, at)[place_of(column, vector)]);
      }
    }
  }
  return result;
}

}  // namespace curlew::particles

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "tally/scoring/tally_case.hpp"

namespace curlew::tally {
namespace {

constexpr int pixels = results::HeatMap::pixels;
constexpr std::int64_t most_plotted_bytes = results::ResultTable::most_plotted_bytes;
constexpr std::array axis_names{"x", "y", "z"};

const std::vector<std::string> flux_columns{"x_m", "y_m", "z_m", "volume_m3", "flux_per_m2"};

/// The flux in a plane normal to an axis.
struct Slice {
  int normal;
  double position;
  Bounds bounds;
  std::vector<double> flux = std::vector<double>(pixels * pixels, NAN);

  int across() const { return normal == 0 ? 1 : 0; }
  int up() const { return normal == 2 ? 1 : 2; }

  /// Calls `visit(pixel, centre)` for each pixel whose centre lies within the box.
  void for_pixels_in(const Bounds& box, const auto& visit) const {
    const auto size = [&](int axis) { return (bounds.max[axis] - bounds.min[axis]) / pixels; };
    const auto first_from = [&](const Point& corner, int axis) {
      return static_cast<int>(
          std::clamp(std::ceil((corner[axis] - bounds.min[axis]) / size(axis) - 0.5), 0.0, 1.0 * pixels));
    };
    for (int row = first_from(box.min, up()); row < first_from(box.max, up()); ++row) {
      for (int column = first_from(box.min, across()); column < first_from(box.max, across()); ++column) {
        Point middle = bounds.min;
        middle[normal] = position;
        middle[across()] += (column + 0.5) * size(across());
        middle[up()] += (row + 0.5) * size(up());
        visit(row * pixels + column, middle);
      }
    }
  }
};

Point centre_of(std::span<const double> row) { return {row[0], row[1], row[2]}; }

Bounds cell_around(const Point& point, const GridEdges& edges) {
  Bounds cell;
  for (int axis = 0; axis < 3; ++axis) {
    const auto above = std::upper_bound(edges[axis].begin() + 1, edges[axis].end() - 1, point[axis]);
    cell.min[axis] = above[-1];
    cell.max[axis] = *above;
  }
  return cell;
}

/// A box around a tetrahedron, estimated from its centre and its volume.
Bounds reach_of(std::span<const double> row) {
  return Bounds{centre_of(row), centre_of(row)}.widened(std::cbrt(row[3]));
}

/// The slice through the highest flux, normal to the axis with the fewest cells. A large file is sliced
/// normal to x, since only those rows are contiguous.
Slice slice_of_grid(const results::ResultTable& table, const GridEdges& edges) {
  const results::ResultTable::Columns cells = table.read(flux_columns, most_plotted_bytes);
  const auto peak = std::max_element(cells[4].begin(), cells[4].end()) - cells[4].begin();
  const bool is_large = table.bytes() > most_plotted_bytes && edges[1].size() > 2 && edges[2].size() > 2;
  int normal = 0;
  for (int axis = 1; axis < 3 && !is_large; ++axis) {
    if (edges[axis].size() <= edges[normal].size()) normal = axis;
  }
  Slice slice{normal,
              cells[normal][peak],
              {{edges[0].front(), edges[1].front(), edges[2].front()},
               {edges[0].back(), edges[1].back(), edges[2].back()}}};
  const Bounds brightest = cell_around({cells[0][peak], cells[1][peak], cells[2][peak]}, edges);
  table.for_each_row(
      flux_columns,
      normal == 0 ? table.rows_around("x_m", brightest.min.x, brightest.max.x) : table.all_rows(),
      [&](std::span<const double> row) {
        if (row[normal] != slice.position) return;
        slice.for_pixels_in(cell_around(centre_of(row), edges),
                            [&](int pixel, const Point& /*middle*/) { slice.flux[pixel] = row[4]; });
      });
  return slice;
}

/// The slice through the highest flux, normal to the shortest side. The table has no corners, so each pixel
/// takes the nearest element.
Slice slice_of_mesh(const results::ResultTable& table) {
  Bounds bounds;
  Point brightest{};
  double peak = -1;
  table.for_each_row(flux_columns, table.all_rows(), [&](std::span<const double> row) {
    bounds.include(reach_of(row).min);
    bounds.include(reach_of(row).max);
    if (row[4] > peak) std::tie(peak, brightest) = std::pair(row[4], centre_of(row));
  });
  const Point size = bounds.max - bounds.min;
  const int normal = size.z <= 1.2 * std::min(size.x, size.y) ? 2 : size.y <= size.x ? 1 : 0;
  Slice slice{normal, brightest[normal], bounds};

  std::vector<double> distances(slice.flux.size(), 1.2);
  table.for_each_row(flux_columns, table.all_rows(), [&](std::span<const double> row) {
    const double reach = std::cbrt(row[3]);
    if (std::abs(row[normal] - slice.position) > 2 * reach) return;
    slice.for_pixels_in(reach_of(row).widened(reach), [&](int pixel, const Point& middle) {
      const double distance = norm(middle - centre_of(row)) / reach;
      if (distance < distances[pixel]) {
        std::tie(distances[pixel], slice.flux[pixel]) = std::pair(distance, row[4]);
      }
    });
  });
  return slice;
}

results::Figure figure_of(const Slice& slice) {
  if (std::none_of(slice.flux.begin(), slice.flux.end(), [](double flux) { return flux > 0; })) {
    return "No track crossed a cell.";
  }
  const auto axis = [&](int own) {
    return results::Axis{axis_names[own], "m", slice.bounds.min[own], slice.bounds.max[own]};
  };
  const results::Axis x = axis(slice.across());
  constexpr double round_off = 1e-12;
  const double position = std::abs(slice.position) > round_off * (x.high - x.low) ? slice.position : 0;
  return results::HeatMap{fmt::format("flux per m² and history at {} = {}, on a logarithmic scale",
                                      axis_names[slice.normal], format_quantity(position, "m")),
                          x, axis(slice.up()), slice.flux};
}

}  // namespace

results::Dataset dataset_of(const TallySettings& tally) {
  const auto slice = [cells = tally.cells](const results::Dataset& result) -> std::vector<results::Figure> {
    const auto table = result.table();
    if (const auto* edges = std::get_if<GridEdges>(&cells)) return {figure_of(slice_of_grid(*table, *edges))};
    if (table->bytes() <= 4 * most_plotted_bytes) return {figure_of(slice_of_mesh(*table))};
    return {fmt::format("It has too many cells to draw here. Open {}.vtu in ParaView.", result.name)};
  };
  return {.name = tally.name,
          .variables = {results::unplotted("1/m²", "flux_per_m2", true)},
          .own_figures = slice,
          .index = std::holds_alternative<GridEdges>(tally.cells)
                       ? std::vector<std::string>{"x_m", "y_m", "z_m"}
                       : std::vector<std::string>{"element"}};
}

}  // namespace curlew::tally

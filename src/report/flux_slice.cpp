#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "report/plots.hpp"
#include "report/tables.hpp"

namespace curlew {
namespace {

constexpr int pixels = 200, shades = 32;
constexpr std::array axis_names{"x", "y", "z"};

const std::vector<std::string> flux_columns{"x_m", "y_m", "z_m", "volume_m3", "flux_per_m2"};

/// The flux in a plane across an axis.
struct Slice {
  int normal;
  double position;
  Bounds bounds;
  std::vector<double> flux = std::vector<double>(pixels * pixels, NAN);

  int across() const { return normal == 0 ? 1 : 0; }
  int up() const { return normal == 2 ? 1 : 2; }

  /// Each pixel whose middle lies within a box.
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

/// A tetrahedron reaches about this far from its centre.
Bounds reach_of(std::span<const double> row) {
  return Bounds{centre_of(row), centre_of(row)}.widened(std::cbrt(row[3]));
}

/// Through the highest flux, and across the axis that has the fewest cells. In a large file, only the
/// cells of one x lie together.
Slice slice_of_grid(const ResultTable& table, const GridEdges& edges) {
  const ResultTable::Columns cells = table.read(flux_columns, most_plotted_bytes);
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

/// Through the highest flux, and across the shortest side. The table has no corners, so each pixel takes the
/// nearest element.
Slice slice_of_mesh(const ResultTable& table) {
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

/// From dark blue through green to yellow, ever lighter.
std::string colour_of(int shade) {
  constexpr std::array<Point, 5> stops{
      {{60, 10, 90}, {55, 85, 140}, {35, 145, 140}, {100, 200, 95}, {250, 230, 40}}};
  const double place = (stops.size() - 1.0) * (shade + 0.5) / shades;
  const auto below = static_cast<std::size_t>(place);
  const Point mix = stops[below] + (place - static_cast<double>(below)) * (stops[below + 1] - stops[below]);
  return fmt::format("rgb({:.0f},{:.0f},{:.0f})", mix.x, mix.y, mix.z);
}

std::string draw(const Slice& slice) {
  Axis decades;
  for (const double flux : slice.flux) decades.include(std::log10(flux));
  if (decades.low > decades.high) return paragraph("No track crossed a cell.");
  constexpr double most_decades = 6, least_decades = 0.1;
  decades.low = std::clamp(decades.low, decades.high - most_decades, decades.high - least_decades);
  const auto shade_at = [&](int pixel) {
    const double share = (std::log10(slice.flux[pixel]) - decades.low) / (decades.high - decades.low);
    return std::isfinite(share) ? std::clamp(static_cast<int>(share * shades), 0, shades - 1) : -1;
  };

  const auto axis = [&](int own) {
    return Axis{axis_names[own], "m", slice.bounds.min[own], slice.bounds.max[own]};
  };
  const Axis x = axis(slice.across()), y = axis(slice.up());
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
  constexpr double round_off = 1e-12;
  const double position = std::abs(slice.position) > round_off * (x.high - x.low) ? slice.position : 0;
  return svg.figure(fmt::format("flux per m² and history at {} = {}, on a logarithmic scale",
                                axis_names[slice.normal], format_quantity(position, "m")));
}

}  // namespace

std::string plot_flux_slice(const TallySettings& tally, const std::filesystem::path& folder) {
  const ResultTable table(folder, tally.name);
  if (const auto* edges = std::get_if<GridEdges>(&tally.cells)) return draw(slice_of_grid(table, *edges));
  if (table.bytes() <= 4 * most_plotted_bytes) return draw(slice_of_mesh(table));
  return paragraph(fmt::format("It has too many cells to draw here. Open {}.vtu in ParaView.", tally.name));
}

}  // namespace curlew

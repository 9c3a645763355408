// A strip in a box, along z. Shorted at both ends, its lowest mode is exactly at c / 2L on any cross-section.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/constants.hpp"
#include "support/drawn_grid.hpp"

namespace curlew::test {

/// The box is 8 wide, 4 high and 12 long. The strip is surface 10, and a thick one is a closed tube.
struct Stripline {
  static constexpr double length = 12;
  static constexpr double half_wave_hertz = si::c0 / (2 * length);

  double width = 2, thickness = 0;
  double height = 0;  ///< of the strip's lower face, above the middle of the box
  int cells_along = 3;
  int refinement = 1;    ///< the number of parts into which each cell of the cross-section is cut, each way
  bool is_half = false;  ///< the box ends at the plane of a sheet

  /// Region 1 lies below the strip, and region 2 is the rest.
  Mesh operator()() const {
    const std::vector<double> xs{-4, -width / 2 - 1, -width / 2, 0, width / 2, width / 2 + 1, 4};
    std::vector<double> ys{-2, height - 0.8, height};
    if (thickness > 0) ys.push_back(height + thickness);
    if (!is_half) ys.insert(ys.end(), {height + thickness + 0.8, 2});

    const auto cells_of = [&](const std::vector<double>& lines) {
      return refinement * (static_cast<int>(lines.size()) - 1);
    };
    const auto placed = [&](const std::vector<double>& lines, double at) {
      const auto line = std::min(static_cast<std::size_t>(at / refinement), lines.size() - 2);
      return std::lerp(lines[line], lines[line + 1], at / refinement - static_cast<double>(line));
    };
    const auto surface = [&](const Point& at) {
      const double x = at.x / refinement, y = at.y / refinement, top = thickness > 0 ? 3 : 2;
      const bool is_flat_side = is_within(x, 2, 4) && (y == 2 || y == top);
      return is_flat_side || (is_within(y, 2, top) && (x == 2 || x == 4)) ? 10 : 0;
    };
    const auto region = [&](const Point& at) { return at.y < 2 * refinement ? 1 : 2; };
    const auto move = [&](const Point& at) {
      return Point{placed(xs, at.x), placed(ys, at.y), at.z * length / cells_along};
    };
    return DrawnGrid{{cells_of(xs), cells_of(ys), cells_along}, surface, region, move}();
  }
};

}  // namespace curlew::test

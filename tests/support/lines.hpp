// Short lines with a path for direct current between two ports, at a frequency where S21 is 1.
#pragma once

#include "signal/band_filter.hpp"
#include "support/drawn_grid.hpp"
#include "support/open_cases.hpp"

namespace curlew::test {

/// The metal is surface 10, and the ports are 11 and 12. The box's walls are magnetic, but for the ground.
inline constexpr const char* line_case = R"(
  length_unit = "mm"
  solver = { order = 1 }
  boundary = [{ surfaces = [10, "ymin"], type = "pec" },
              { surfaces = ["xmin", "xmax", "ymax", "zmin", "zmax"], type = "pmc" }]
  port = [{ type = "lumped", surface = 11, resistance = 150 }, { type = "lumped", surface = 12, resistance = 150 }]
  monitor = [{ type = "s_parameters", name = "s", band = ["50 MHz", "20 GHz"], frequencies = ["50 MHz"] }])";

/// A strip between two grounds that nothing joins, along z at y = 1. Its gaps are at x = 1.5 and 3.5. At the
/// first port they are surfaces 11 and 21, and at the second 12 and 22.
inline int coplanar_line(const Point& at) {
  if (at.y != 1) return 0;
  if (!is_within(at.x, 1, 2) && !is_within(at.x, 3, 4)) return 10;
  return is_within(at.z, 1, 2) ? 0 : (at.z < 1 ? 11 : 12) + (at.x < 2 ? 0 : 10);
}
inline constexpr std::array coplanar_cells{5, 2, 3};
inline const std::vector<std::string> coplanar_keys{"port[0].surface=[11, 21]", "port[1].surface=[22, 12]"};

/// How far S21 is from 1, but for the small delay of the line.
inline double through_error(const Outcome& run) {
  const Complex s21 = run.network("s.s2p").s21.at(0);
  constexpr double most_delay = 0.03;
  return std::abs(std::arg(s21)) < most_delay ? std::abs(std::abs(s21) - 1) : std::abs(s21 - 1.0);
}

}  // namespace curlew::test

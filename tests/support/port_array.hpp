// A small model with three ports and every kind of term, for the tests of turns and batches.
#pragma once

#include "support/drawn_grid.hpp"

namespace curlew::test {

inline int port_array_surface(const Point& at) {
  if (is_within(at.z, 2, 3)) {
    if (at.y == 1 && is_within(at.x, 3, 5)) return 10;
    if (at.y < 1 && (at.x == 3 || at.x == 4 || at.x == 5)) return 8 + static_cast<int>(at.x);
  }
  if (at.z == 3 && is_within(at.x, 4, 5) && is_within(at.y, 1, 2)) return 15;
  const double outside = std::max({std::abs(at.x - 4) - 2, at.y - 2, std::abs(at.z - 2.5) - 1.5});
  return outside == 0 ? 14 : 0;
}

/// A strip (10) at y = 1 over the ground, on three ports (11 to 13), in a Huygens box (14). Region 2 lies
/// under its short, finely cut end, region 3 under the other, and region 4 is the PML. Surface 15 is a film
/// beside it.
inline Mesh port_array() {
  const auto region = [](const Point& at) {
    if (at.x > 7) return 4;
    return at.y < 1 && is_within(at.z, 2, 3) && is_within(at.x, 3, 5) ? (at.x < 4 ? 2 : 3) : 1;
  };
  const auto move = [](const Point& at) { return Point{at.x - (at.x > 3 ? 0.7 : 0), at.y, at.z}; };
  return DrawnGrid{{8, 3, 5}, port_array_surface, region, move}();
}

/// The first two ports close a loop whose current decays slowly.
inline constexpr const char* port_array_case = R"(
  solver = { order = 1, precision = "double" }
  material = [{ regions = 1 }, { regions = 3, permittivity = [2, 3, 4] }, { regions = 4, pml = true },
              { regions = 2, poles = [{ type = "lorentz", strength = 1, frequency = 1e8, damping = 5e7 }] }]
  boundary = [{ surfaces = 10, type = "impedance", conductivity = 100 },
              { surfaces = 15, type = "resistive", resistance_per_square = 500 },
              { surfaces = ["xmin", "ymax", "zmin", "zmax"], type = "absorbing" }]
  port = [{ type = "lumped", surface = 11, resistance = 1 }, { type = "lumped", surface = 12, resistance = 1 },
          { type = "lumped", surface = 13, resistance = 200 }]
  monitor = [{ type = "s_parameters", name = "s", band = ["10 MHz", "40 MHz"], frequencies = 4 },
             { type = "far_field", name = "element", surface = 14, frequencies = ["20 MHz"], step = "15 deg" },
             { type = "far_field", name = "beam", surface = 14, frequencies = ["20 MHz"], step = "15 deg", amplitudes = [1, 2, 0.5], phases = [0, "90 deg", "-40 deg"] }])";

}  // namespace curlew::test

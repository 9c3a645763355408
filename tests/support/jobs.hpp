// What the examples of the three real jobs must give.
#pragma once

#include <fmt/format.h>

#include "core/constants.hpp"
#include "support/environment.hpp"

namespace curlew::test {

/// The case of an example, for a fixed mesh.
inline std::string meshed_example(const std::string& name) {
  return content_of(source_folder() / "meshes" / name);
}

/// The TM010 mode of a copper pillbox of radius 88 mm and length 100 mm, holding 1 J.
inline void expect_pillbox_mode(Columns modes) {
  ASSERT_EQ(modes["Q"].size(), 1);
  const auto expect = [&](const char* column, double exact, double tolerance) {
    const double error = modes[column].at(0) / exact - 1;
    fmt::print("{}: {:.1e}\n", column, error);
    EXPECT_LT(std::abs(error), tolerance) << column;
  };
  expect("frequency_Hz", 1.303892e9, 1e-4);
  expect("Q", 25576, 0.01);
  expect("R_over_Q_ohm", 215.95, 0.005);
  expect("shunt_impedance_ohm", 215.95 * 25576, 0.015);
  expect("wall_power_W", two_pi * 1.303892e9 / 25576, 0.01);
  const double on_axis =
      std::sqrt(2 / (si::eps0 * std::numbers::pi * 0.1)) / (0.088 * std::cyl_bessel_j(1, 2.404826));
  expect("peak_surface_E_V_per_m", on_axis, 0.01);
  expect("peak_surface_H_A_per_m", on_axis / si::z0 * std::cyl_bessel_j(1, 1.841184), 0.01);
}

}  // namespace curlew::test

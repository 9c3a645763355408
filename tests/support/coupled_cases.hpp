// Cases with particles in a mesh, and what their results must be.
#pragma once

#include <fmt/format.h>

#include <numeric>

#include "core/constants.hpp"
#include "particles/tracking/motion.hpp"
#include "support/environment.hpp"
#include "support/runs.hpp"

namespace curlew::test {

/// An electron on a circle of radius 0.1 m, in a plane of faces.
inline const std::string cyclotron_case = R"(
    mesh.box = { min = [-0.25, -0.25, -0.1], max = [0.25, 0.25, 0.1], cells = [5, 5, 2] }
    solver = { order = 2, precision = "double", end_time = "20 ns" }
    boundary = [{ surfaces = ["zmin", "zmax"], type = "pmc" }]
    initial.H = [0, 0, "0.05 / mu0"]
    particles = [{ name = "electron", species = "e-", position = [0.1, 0, 0], momentum = [0, "1.49896229 MeV/c", 0] }]
    tally = [{ name = "flux", particles = ["electron"] }])";

inline const double cyclotron_path =
    si::c0 * 20e-9 * 1.49896229e6 / std::hypot(1.49896229e6, electron_mass_ev);

inline Point vector_in(Columns& columns, const std::string& before, const std::string& after,
                       std::size_t row = 0) {
  return {columns[before + "x" + after].at(row), columns[before + "y" + after].at(row),
          columns[before + "z" + after].at(row)};
}

inline double cyclotron_miss(const fs::path& folder) {
  Columns end = read_csv(folder / "electron.csv");
  return norm(vector_in(end, "", "_m") -
              0.1 * Point{std::cos(10 * cyclotron_path), std::sin(10 * cyclotron_path), 0});
}

inline double tallied_length(const fs::path& file) {
  Columns columns = read_csv(file);
  return std::inner_product(columns["volume_m3"].begin(), columns["volume_m3"].end(),
                            columns["flux_per_m2"].begin(), 0.0);
}

/// The first of that name in a run's summary.
inline double number_in_summary(const fs::path& folder, const std::string& key) {
  const std::string summary = content_of(folder / "summary.json");
  return std::stod(summary.substr(summary.find('"' + key + "\":") + key.size() + 3));
}

}  // namespace curlew::test

// Lines along z whose cross-sections are drawn on an uneven grid, in mm.
#pragma once

#include <fmt/format.h>

#include <Eigen/Core>

#include "core/constants.hpp"
#include "io/tables/touchstone.hpp"
#include "support/drawn_grid.hpp"
#include "support/open_cases.hpp"
#include "support/worst.hpp"

namespace curlew::test {

/// Each function is asked about a place in units of the cells.
inline Mesh drawn_line(const std::array<std::vector<double>, 3>& planes,
                       const std::function<int(const Point&)>& surface,
                       const std::function<int(const Point&)>& region) {
  const auto cells = [&](int axis) { return static_cast<int>(planes[axis].size()) - 1; };
  const auto move = [&](const Point& at) {
    return Point{planes[0][std::lround(at.x)], planes[1][std::lround(at.y)], planes[2][std::lround(at.z)]};
  };
  return DrawnGrid{{cells(0), cells(1), cells(2)}, surface, region, move}();
}

inline int nothing(const Point& /*at*/) { return 0; }
inline int one_region(const Point& /*at*/) { return 1; }

inline std::vector<double> even_planes(double first, double last, int cells) {
  std::vector<double> planes(cells + 1);
  for (int i = 0; i <= cells; ++i) planes[i] = std::lerp(first, last, 1.0 * i / cells);
  return planes;
}

/// Ports on both ends, and S over a band in GHz.
inline std::string between_ports(double low, double high, int modes = 1, const std::string& more = "") {
  return fmt::format(R"(
    length_unit = "mm"
    port = [{{ type = "waveguide", surface = "zmin", modes = {0} }}, {{ type = "waveguide", surface = "zmax", modes = {0} }}]
    monitor = [{{ type = "s_parameters", name = "s", band = [{1}e9, {2}e9], frequencies = 13 }}]
    {3})",
                     modes, low, high, more);
}

struct Scattering {
  double hertz;
  Eigen::MatrixXcd s;
};

inline std::vector<Scattering> scattering_of(const Outcome& run, int ports, const std::string& name = "s") {
  std::vector<Scattering> all;
  for (const io::NetworkPoint& point :
       io::read_touchstone(io::touchstone_path(run.file(""), name, ports), ports)) {
    all.push_back({point.hertz, Eigen::MatrixXcd::Map(point.scattering.data(), ports, ports).transpose()});
  }
  return all;
}

inline double wave_number(double hertz) { return two_pi * hertz / si::c0; }

/// The energy never exceeds what it was at any earlier time after `start`, beyond a share of its peak.
inline double largest_rise(const Outcome& run, double start) {
  Columns table = run.table("energy");
  const std::vector<double>& joules = table["field_J"];
  Worst rise;
  double least = INFINITY;
  for (std::size_t i = 0; i < joules.size(); ++i) {
    if (table["time_s"][i] < start) continue;
    least = std::fmin(least, joules[i]);
    rise.note((joules[i] - least) / std::ranges::max(joules));
  }
  return rise.shown_as("largest rise of the energy");
}

}  // namespace curlew::test

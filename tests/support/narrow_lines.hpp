#pragma once

// A slab with Lorentz lines between two matched plates. It has resonances of any Q and any strength, whose
// S-parameters are known exactly.

#include <fmt/format.h>

#include "core/constants.hpp"
#include "support/open_cases.hpp"

namespace curlew::test {

struct NarrowLines {
  struct Line {
    double hertz, quality;
    double peak;  ///< roughly its S11, if that is small
  };

  static constexpr double thickness = 2e-3;

  std::vector<Line> lines;

  static Mesh mesh() { return guide(2, 2, {2, 2, 2}, {1, 1, 3}); }

  static double strength_of(const Line& line) {
    return 2 * line.peak * si::c0 / (two_pi * line.hertz * thickness * line.quality);
  }

  /// Each line's centre and half-power points, and a few frequencies between.
  std::vector<double> frequencies() const {
    std::vector<double> all{5e9, 6.1e9, 7.7e9, 10e9};
    for (const Line& line : lines) {
      for (const double side : {-0.5, 0.0, 0.5}) all.push_back(line.hertz * (1 + side / line.quality));
    }
    std::ranges::sort(all);
    return all;
  }

  /// The case without its drive and its monitors.
  std::string model() const {
    std::string poles;
    for (const Line& line : lines) {
      poles += fmt::format(R"({{ type = "lorentz", strength = {}, frequency = {}, damping = {} }},)",
                           strength_of(line), line.hertz, line.hertz / line.quality);
    }
    return fmt::format(R"(
      length_unit = "mm"
      solver = {{ order = 3 }}
      material = [{{ regions = [1, 3] }}, {{ regions = 2, poles = [{0}] }}]
      boundary = [{{ surfaces = ["xmin", "xmax"], type = "pmc" }}]
      port = [{{ type = "lumped", surface = "zmin", resistance = {1} }},
              {{ type = "lumped", surface = "zmax", resistance = {1} }}]
      )",
                       poles, si::z0);
  }

  std::string with_s_parameters() const {
    return model() +
           fmt::format(
               R"(monitor = [{{ type = "s_parameters", name = "s", band = [5e9, 10e9], frequencies = [{}] }}])",
               fmt::join(frequencies(), ", "));
  }

  /// S11 and S21 at the ports.
  std::pair<Complex, Complex> exact(double hertz) const {
    Complex permittivity = 1;
    for (const Line& line : lines) {
      permittivity += strength_of(line) * line.hertz * line.hertz /
                      Complex((line.hertz - hertz) * (line.hertz + hertz), hertz * line.hertz / line.quality);
    }
    const Complex index = std::sqrt(permittivity), radians(0, two_pi * hertz * thickness / si::c0);
    const Complex face = (1.0 - index) / (1.0 + index), passage = std::exp(-radians * index);
    const Complex factor = std::exp(-2.0 * radians) / (1.0 - face * face * passage * passage);
    return {factor * face * (1.0 - passage * passage), factor * passage * (1.0 - face * face)};
  }
};

}  // namespace curlew::test

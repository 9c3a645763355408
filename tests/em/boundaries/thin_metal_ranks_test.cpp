// Metal with a thickness or a roughness, against a slab in a line and the loss of a microstrip.
#include <fmt/format.h>

#include <random>

#include "core/constants.hpp"
#include "support/open_cases.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;

using ThinMetal = WithModels<OnEachBackend>;
CURLEW_ON_EACH_BACKEND(ThinMetal);

/// A parallel-plate line of 377 ohms, from 0.1 to 10 GHz.
constexpr const char* crossed_line = R"(
  length_unit = "mm"
  solver = { order = 3, precision = "double" }
  model.solid = [{ name = "air", box = { min = [0, 0, 0], max = [3, 3, 6] } }]
  model.sheet = [{ name = "foil", rectangle = { min = [0, 0, 3], max = [3, 3, 3] } }]
  boundary = [{ surfaces = "foil", type = "impedance" }, { surfaces = ["xmin", "xmax"], type = "pmc" }]
  port = [{ type = "waveguide", surface = "zmin" }, { type = "waveguide", surface = "zmax" }]
  monitor = [{ type = "s_parameters", name = "s", band = [1e8, 1e10], frequencies = 12 }])";

TEST_P(ThinMetal, ReflectsAndTransmitsAsASlabFromFarBelowItsSkinDepth) {
  std::mt19937 random(3);
  std::uniform_real_distribution<double> share(0, 1);
  for (const int ranks : {1, 3}) {
    const double conductivity = 3e3 * std::pow(10, share(random));
    const double thickness = (2 + 3 * share(random)) / std::sqrt(pi * 1e10 * si::mu0 * conductivity);
    const Network found = Outcome(as_in_the_case, crossed_line, GetParam(),
                                  {fmt::format("boundary[0].conductivity={}", conductivity),
                                   fmt::format("boundary[0].thickness={}", 1e3 * thickness)},
                                  ranks)
                              .network("s.s2p");
    Worst absorbed, passed;
    for (std::size_t i = 0; i < found.hertz.size(); ++i) {
      const Complex metal = std::sqrt(Complex(0, two_pi * found.hertz[i] * si::mu0 / conductivity));
      const Complex depth = metal * conductivity * thickness, z = metal / si::z0;
      const Complex sum = 2.0 * std::cosh(depth) + (z + 1.0 / z) * std::sinh(depth);
      absorbed.note((1 - std::abs(found.s11[i])) / (1 - std::abs((z - 1.0 / z) * std::sinh(depth) / sum)) -
                    1);
      passed.note((std::abs(found.s21[i]) - std::abs(2.0 / sum)) / std::abs(2.0 * z / std::tanh(depth)));
    }
    EXPECT_LT(absorbed.shown_as("loss"), 0.02);
    EXPECT_LT(passed.shown_as("transmission"), 0.02);
  }
}

TEST_P(ThinMetal, RoughnessRaisesTheLossByHammerstadsFactor) {
  const Network found = Outcome(as_in_the_case, crossed_line, GetParam(),
                                {"boundary[0].conductivity=1e5", "boundary[0].roughness='25 um'"})
                            .network("s.s2p");
  Worst error;
  for (std::size_t i = 0; i < found.hertz.size(); ++i) {
    const double depth = 1 / std::sqrt(pi * found.hertz[i] * si::mu0 * 1e5);
    const double ohms = (1 + 2 / pi * std::atan(1.4 * std::pow(25e-6 / depth, 2))) / (1e5 * depth);
    error.note((1 - std::norm(found.s11[i])) / (4 * ohms / si::z0) - 1);
  }
  EXPECT_LT(error.shown_as("loss"), 0.02);
}

TEST_P(ThinMetal, ReflectsFromItsSurfaceAtAnyAngle) {
  for (const double degrees : {0, 60}) {
    const Outcome run(as_in_the_case, R"(
      length_unit = "mm"
      solver = { order = 2, accuracy = 0.5 }
      model.solid = [{ name = "air", box = { min = [0, 0, -4], max = [2, 2, 2] } }]
      model.sheet = [{ name = "foil", rectangle = { min = [0, 0, 0], max = [2, 2, 0] } }]
      boundary = [{ surfaces = "foil", type = "impedance", conductivity = 1e10, thickness = 0.2 },
                  { surfaces = ["xmin", "xmax"], type = "periodic" }, { surfaces = ["ymin", "ymax"], type = "periodic" }]
      port = [{ type = "floquet", surface = "zmin", reference_offset = 3.9 }]
      monitor = [{ type = "s_parameters", name = "s", band = [2e10, 3e10], frequencies = 3 }])",
                      GetParam(), {fmt::format("monitor[0].theta='{} deg'", degrees)});
    const Network found = run.network("s.s2p");
    EXPECT_LT(std::abs(found.s11.back() + 1.0), 3e-3) << degrees;
    EXPECT_LT(std::abs(found.s22.back() + 1.0), 3e-3) << degrees;
  }
}

/// A stripline of 35 µm along x.
constexpr const char* stripline = R"(
  length_unit = "mm"
  solver = { order = 2, accuracy = 0.5 }
  model.solid = [{ name = "air", box = { min = [0, -1, -0.3], max = [1, 1, 0.3] } }]
  model.sheet = [{ name = "strip", rectangle = { min = [0, -0.2, 0], max = [1, 0.2, 0] } }]
  boundary = [{ surfaces = "strip", type = "impedance", conductivity = 1e10, thickness = 0.035 }]
  port = [{ type = "waveguide", surface = "xmin" }, { type = "waveguide", surface = "xmax" }]
  monitor = [{ type = "s_parameters", name = "s", band = [4e10, 7e10], frequencies = 3, drive = 1 }])";

TEST_P(ThinMetal, GivesAStriplineItsImpedanceWholeOrMirrored) {
  constexpr double thick = 76.05, flat = 84.96;  // in ohms, by Cohn's formula
  const Outcome whole(as_in_the_case, stripline, GetParam());
  const Outcome half(
      as_in_the_case, stripline, GetParam(),
      {"model.solid[0].box.min=[0, -1, 0]", "boundary[1]={surfaces='zmin', type='pmc', symmetry=true}"});
  for (const Outcome* run : {&whole, &half}) {
    EXPECT_NEAR(run->table("s")["Z1_line_real_ohm"].at(1), thick, (flat - thick) / 6);
  }
}

TEST_P(ThinMetal, LeavesAProbeBesideItTheTrueFields) {
  // The sheet divides a parallel-plate line, whose first mode lies below it.
  Columns probe = Outcome(as_in_the_case, stripline, GetParam(),
                          {"model.sheet[0].rectangle={min=[0, -1, 0], max=[1, 1, 0]}",
                           "boundary[1]={surfaces=['ymin', 'ymax'], type='pmc'}", "port[0].modes=2",
                           "port[1].modes=2", "monitor[1]={type='probe', position=[0.45, 0.02, -0.05]}"})
                      .table("probe");
  EXPECT_NEAR(std::ranges::max(probe["Ez_V_per_m"]) / -std::ranges::min(probe["Hy_A_per_m"]) / si::z0, 1,
              2e-3);
}

TEST_P(ThinMetal, LeavesSourcesBesideItTheirStrength) {
  // A parallel-plate line, which the metal makes 0.275 mm high.
  const auto probe_with = [&](const std::string& source, const std::string& far_end) {
    return Outcome(as_in_the_case, R"(
      length_unit = "mm"
      solver = { order = 3, end_time = 9e-11 }
      model.solid = [{ name = "air", box = { min = [0, 0, -0.3], max = [4, 0.3, 0.3] } }]
      model.sheet = [{ name = "plate", rectangle = { min = [0, 0, 0], max = [4, 0.3, 0] } }]
      boundary = [{ surfaces = "plate", type = "impedance", conductivity = 1e10, thickness = 0.05 },
                  { surfaces = ["xmin", "ymin", "ymax"], type = "pmc" }, { surfaces = "xmax", type = "pmc" }]
      monitor = [{ type = "probe", position = [3.7, 0.1, -0.2] }])",
                   GetParam(),
                   {fmt::format("source=[{{{}, waveform='exp(-(t / 1.2e-11 - 4)^2)'}}]", source),
                    "boundary[2].type=" + far_end})
        .table("probe");
  };
  Columns wave = probe_with("type='dipole', position=[0.15, 0.1, -0.05], direction=[0, 0, 1]", "absorbing");
  Worst forward;
  for (std::size_t i = 0; i < wave["time_s"].size(); ++i) {
    forward.note((wave["Hy_A_per_m"][i] - wave["Ez_V_per_m"][i] / si::z0) / 2);
  }
  EXPECT_NEAR(forward.value() * 3e-4 * 2.75e-4, 1, 0.01);
  const double charged = probe_with("type='current', density=[0, 0, 1]", "pmc")["Ez_V_per_m"].back();
  EXPECT_NEAR(-charged * si::eps0 / (1.2e-11 * std::sqrt(pi)), 1, 2e-3);
}

TEST_P(ThinMetal, KeepsItsThicknessInThePml) {
  const Outcome run(as_in_the_case, R"(
    length_unit = "mm"
    solver = { order = 2, accuracy = 0.5 }
    model.open = ["xmax"]
    model.sides = { xmin = 0, ymin = -1, ymax = 1, zmin = -0.3, zmax = 0.3 }
    model.sheet = [{ name = "strip", rectangle = { min = [0, -0.2, 0], max = [1, 0.2, 0] }, endless = ["xmax"] }]
    boundary = [{ surfaces = "strip", type = "impedance", conductivity = 1e10, thickness = 0.035 }]
    port = [{ type = "waveguide", surface = "xmin" }]
    monitor = [{ type = "s_parameters", name = "s", band = [4e10, 7e10], frequencies = 3 }])",
                    GetParam(), {}, 2);
  EXPECT_LT(std::abs(run.network("s.s1p").s11.at(1)), 0.01);
}

/// Hammerstad and Jensen's, without the substrate.
double impedance_in_air(double width, double height, double thickness) {
  const double t = thickness / height, coth = 1 / std::tanh(std::sqrt(6.517 * width / height));
  const double u = width / height + t / pi * std::log(1 + 4 * std::numbers::e / (t * coth * coth));
  const double f = 6 + (two_pi - 6) * std::exp(-std::pow(30.666 / u, 0.7528));
  return si::z0 / two_pi * std::log(f / u + std::sqrt(1 + 4 / (u * u)));
}

TEST_P(ThinMetal, GivesAMicrostripTheLossOfWheelersRule) {
  constexpr double thickness = 0.035, skin = 1e-6;
  const Outcome run(as_in_the_case, R"(
    length_unit = "mm"
    solver = { order = 2, accuracy = 0.5 }
    model.solid = [{ name = "air", box = { min = [-6, -3, 0], max = [6, 23, 5] } },
                   { name = "board", box = { min = [-6, -3, 0], max = [6, 23, 0.508] } }]
    model.sheet = [{ name = "strip", rectangle = { min = [-0.55, 0, 0.508], max = [0.55, 20, 0.508] } },
                   { name = "in", rectangle = { min = [-0.55, 0, 0], max = [0.55, 0, 0.508] } },
                   { name = "out", rectangle = { min = [-0.55, 20, 0], max = [0.55, 20, 0.508] } }]
    material = [{ regions = "air" }, { regions = "board", permittivity = 3.66 }]
    boundary = [{ surfaces = ["strip", "zmin"], type = "impedance", conductivity = "58 MS/m", thickness = "35 um" }]
    port = [{ type = "lumped", surface = "in" }, { type = "lumped", surface = "out" }]
    monitor = [{ type = "s_parameters", name = "s", band = [1e9, 6e9], frequencies = 6, drive = [1] }])",
                    GetParam(), {}, 2);
  const double ohms = impedance_in_air(1.1, 0.508, thickness);
  const double slope =
      (impedance_in_air(1.1 - 2 * skin, 0.508 + 2 * skin, thickness - 2 * skin) - ohms) / (1e-3 * skin);
  Columns s = run.table("s");
  Worst error;
  for (std::size_t i = 0; i < s["frequency_Hz"].size(); ++i) {
    constexpr double effective_permittivity = 2.83;
    const double resistance = std::sqrt(pi * s["frequency_Hz"][i] * si::mu0 / 58e6);
    const double nepers = 0.02 * resistance / si::z0 * slope * std::sqrt(effective_permittivity) / (2 * ohms);
    const double kept = std::norm(Complex(s["S11_real"][i], s["S11_imag"][i])) +
                        std::norm(Complex(s["S21_real"][i], s["S21_imag"][i]));
    error.note(-std::log(kept) / 2 / nepers - 1);
  }
  EXPECT_LT(error.shown_as("attenuation"), 0.06);
}

}  // namespace
}  // namespace curlew::test

// Screens, crests, maps of the axis, and beams in other programs' files.
#include <fmt/format.h>

#include <Eigen/Core>

#include "particles/energy_loss.hpp"
#include "particles/tracking/motion.hpp"
#include "support/open_cases.hpp"
#include "support/runs.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

using BeamOptics = OnEachBackend;
CURLEW_ON_EACH_BACKEND(BeamOptics);

std::string table_of(const std::string& header, double from, double to,
                     const std::function<double(double)>& field) {
  std::string rows = header + "\n";
  for (int i = 0; i <= 400; ++i) {
    rows +=
        fmt::format("{:.6f},{:.5e}\n", std::lerp(from, to, i / 400.0), field(std::lerp(from, to, i / 400.0)));
  }
  return rows;
}

constexpr double momentum = 5e6, gradient = 0.5;
double solenoid(double z) { return 0.08 * std::exp(-std::pow((z - 0.15) / 0.03, 2)); }

/// Carries the moments of x, x', y and y' along z by the paraxial equations.
Eigen::Matrix4d transported(Eigen::Matrix4d moments, double end) {
  constexpr int steps = 20000;
  const double step = end / steps, per_tesla = -si::c0 / momentum;
  for (int i = 0; i < steps; ++i) {
    const double z = (i + 0.5) * step, turn = per_tesla * solenoid(z),
                 fringe = per_tesla * (solenoid(z + step / 2) - solenoid(z - step / 2)) / (2 * step);
    const double focus = z > 0.3 && z < 0.35 ? per_tesla * gradient : 0;
    Eigen::Matrix4d rate;
    rate << 0, 1, 0, 0, -focus, 0, fringe, turn, 0, 0, 0, 1, -fringe, -turn, focus, 0;
    const Eigen::Matrix4d map = Eigen::Matrix4d::Identity() + step * rate + step * step / 2 * rate * rate;
    moments = map * moments * map.transpose();
  }
  return moments;
}

TEST_P(BeamOptics, ScreensFollowATransferMatrixThroughASolenoidAndAQuadrupole) {
  const ScratchFolder folder;
  // Pairs along each coordinate have these moments exactly.
  const Eigen::Vector4d sigmas(2e-4, 3e-4, 1e-4, 5e-4);
  std::string rows = "x_m,px_eV,y_m,py_eV,z_m,pz_eV,weight\n";
  for (int i = 0; i < 8; ++i) {
    const Eigen::Vector4d own = (i < 4 ? 2 : -2) * sigmas[i % 4] * Eigen::Vector4d::Unit(i % 4);
    rows +=
        fmt::format("{},{},{},{},0,{},5\n", own[0], momentum * own[1], own[2], momentum * own[3], momentum);
  }
  const std::string line =
      fmt::format(R"case(
    particles = [{{ species = "e-", file = '{0}' }}]
    applied_field = [{{ file = '{1}' }}, {{ B = ["(z > 0.3 && z < 0.35) * {2} * y", "(z > 0.3 && z < 0.35) * {2} * x", 0] }}]
    monitor = [{{ type = "screens", z = {{ from = 0, to = 0.6, count = 7 }} }}]
  )case",
                  folder.write("beam.csv", rows).string(),
                  folder.write("coil.csv", table_of("z_m,Bz_T", 0, 0.3, solenoid)).string(), gradient);
  for (const char* around : {"swim.planes = [{ point = [0, 0, 0.5], normal = [0, 0, 1] }]",
                             "mesh.box = { min = [-0.1, -0.1, 0], max = [0.1, 0.1, 0.5], cells = [1, 1, 3] "
                             "}\nsolver.end_time = 2e-9"}) {
    Columns screens = Outcome(as_in_the_case, line + around, GetParam(), {}, 3).table("screens");
    EXPECT_THAT(screens["particles"], testing::ElementsAre(8, 8, 8, 8, 8, 8, 0)) << around;
    Worst error;
    for (int i = 0; i < 6; ++i) {
      const Eigen::Matrix4d exact = transported(sigmas.cwiseAbs2().asDiagonal(), 0.1 * i + 1e-12);
      for (const auto& [name, at] : {std::pair{"x", 0}, {"y", 2}}) {
        const double emittance =
            momentum / electron_mass_ev *
            std::sqrt(exact(at, at) * exact(at + 1, at + 1) - std::pow(exact(at, at + 1), 2));
        error.note(screens[fmt::format("sigma_{}_m", name)][i] / std::sqrt(exact(at, at)) - 1);
        error.note(screens[fmt::format("emittance_{}_m", name)][i] / emittance - 1);
      }
      error.note(screens["charge_C"][i] / (-40 * si::elementary_charge) - 1);
      error.note(screens["kinetic_energy_eV"][i] / kinetic_energy({0, 0, momentum}, electron_mass_ev) - 1);
    }
    EXPECT_LT(error.shown_as("error of the moments"), 1e-3) << around;
  }
}

// For a stiff beam, each cavity gives the Fourier transform of its field, at any radius.
TEST_P(BeamOptics, CavitiesFindTheirCrests) {
  const ScratchFolder folder;
  constexpr double width = 0.02, wave_number = two_pi * 1.3e9 / si::c0;
  const fs::path map = folder.write("cell.csv", table_of("z_m,Ez_V_per_m", -0.12, 0.12, [](double z) {
                                      return 1e7 * std::exp(-z * z / (2 * width * width));
                                    }));
  const double volts = 1e7 * std::sqrt(two_pi) * width * std::exp(-std::pow(wave_number * width, 2) / 2);
  const std::string line = fmt::format(R"(
    solver.precision = "double"
    particles = [{{ species = "e-", position = [0.008, 0, 0], kinetic_energy = "1 GeV", direction = [0, 0, 1] }}]
    applied_field = [{{ file = '{0}', frequency = 1.3e9, offset = [0, 0, 0.13], crest = true }},
                     {{ file = '{0}', frequency = 1.3e9, offset = [0, 0, 0.41], crest = true, phase = "-60 deg" }}]
    monitor = [{{ type = "screens", z = [0.27, 0.55] }}]
  )",
                                       map.string());
  for (const char* around : {"swim.max_path = 0.6",
                             "mesh.box = { min = [-0.1, -0.1, 0], max = [0.1, 0.1, 0.6], cells = [1, 1, 3] "
                             "}\nsolver.end_time = 2e-9"}) {
    const Outcome run(as_in_the_case, line + around, GetParam());
    Columns screens = run.table("screens");
    EXPECT_NEAR((screens["kinetic_energy_eV"].at(0) - 1e9) / volts, 1, 1e-3) << around;
    EXPECT_NEAR((screens["kinetic_energy_eV"].at(1) - 1e9) / volts, 1.5, 1e-3) << around;
    // By Panofsky and Wenzel, the kicks of E and B cancel. Off the crest, either alone is about 20 keV/c.
    EXPECT_NEAR(run.table("particles")["px_eV"].at(0), 0, 100) << around;
  }
  EXPECT_THAT(refusal_of(as_in_the_case, line,
                         {"swim.max_path=0.6", "particles[0].position[0]=0.05",
                          "applied_field[0].crest=false", "applied_field[1].crest=false"}),
              HasSubstr("the field on the axis tells"));
  EXPECT_THAT(refusal_of(as_in_the_case, line, {"swim.max_path=0.001"}), HasSubstr("there is no crest"));
}

TEST_P(BeamOptics, ScreensShowTheWholeOfAMirroredBeam) {
  Columns screens = Outcome(as_in_the_case, R"(
    mesh.box = { min = [1, 0, 0], max = [2, 1, 1], cells = [1, 1, 1] }
    solver = { order = 1, end_time = "5 ns" }
    boundary = [{ surfaces = ["xmin", "ymin"], type = "pmc", symmetry = true, particles = "reflect" }]
    particles = [{ species = "e-", position = [1.1, 0.2, 0], momentum = [-3e6, 1e6, 1e7] }]
    monitor = [{ type = "screens", z = 1 }])",
                            GetParam())
                        .table("screens");
  for (const auto& [column, exact] : {std::pair{"x_m", 1.0},
                                      {"sigma_x_m", 0.2},
                                      {"sigma_y_m", 0.3},
                                      {"charge_C", -4 * si::elementary_charge}}) {
    EXPECT_NEAR(screens[column].at(0) / exact, 1, 1e-5) << column;
  }
}

TEST(BeamFiles, ComeBackAsTheyWereSaved) {
  const Outcome first(as_in_the_case, R"(
    particles = [{ species = "p", position = [0.1, 0.2, 0.3], position_spread = [1e-3, 2e-3, 3e-3], momentum = [1e5, 0, 4e8], momentum_spread = [1e4, 1e4, 1e6], count = 50, weight = 7e5, save_as = ["openpmd", "astra"] }]
    swim.end_time = "3 ns")",
                      Backend::cpu, {}, 3);
  Columns saved = first.table("particles");
  for (const char* name : {"particles.h5", "particles.astra"}) {
    Columns again =
        Outcome(as_in_the_case,
                fmt::format("particles = [{{ file = '{}', delay = '1 ns' }}]\nswim.end_time = 1e-12",
                            first.file(name).string()),
                Backend::cpu, {}, 4)
            .table("particles");
    ASSERT_EQ(again["id"].size(), 50) << name;
    Worst error;
    for (std::size_t i = 0; i < 50; ++i) {
      for (const char* column : {"x_m", "y_m", "z_m", "px_eV", "py_eV", "pz_eV", "weight"}) {
        error.note(again[column][i] / saved[column][i] - 1);
      }
      error.note(again["time_s"][i] / 4e-9 - 1);
    }
    EXPECT_LT(error.value(), 1e-12) << name;
  }
}

TEST(BeamFiles, OfAstraAreRelativeToTheirFirstRowAndLeaveOutTheLost) {
  const ScratchFolder folder;
  const auto case_of = [&](const std::string& rows) {
    return fmt::format("particles = [{{ file = '{}' }}]\nswim.end_time = 1e-15",
                       folder.write("beam.ini", rows).string());
  };
  Columns ends = Outcome(as_in_the_case,
                         case_of("  0.0000E+00  0.0000E+00  1.0000E+00  0.0000E+00  0.0000E+00  5.0000E+06  "
                                 "2.0000E+00 -1.6022E-04   1   5\r\n"
                                 "  1.0000E-03  0.0000E+00 -2.0000E-03  4.0000E+01  0.0000E+00 -1.0000E+03  "
                                 "1.0000E-01 -1.6022E-04   1  -1\r\n"
                                 "  9.0000E-03  0.0000E+00  0.0000E+00  0.0000E+00  0.0000E+00  0.0000E+00  "
                                 "0.0000E+00 -1.6022E-04   1 -15\r\n"),
                         Backend::cpu)
                     .table("particles");
  using testing::DoubleNear;
  EXPECT_THAT(ends["z_m"], testing::ElementsAre(1, DoubleNear(0.998, 1e-12)));
  EXPECT_THAT(ends["pz_eV"], testing::ElementsAre(5e6, 4.999e6));
  EXPECT_THAT(ends["time_s"], testing::ElementsAre(DoubleNear(2e-9, 1e-20), DoubleNear(2.1e-9, 1e-20)));
  EXPECT_THAT(ends["weight"], testing::Each(DoubleNear(1e6, 20)));
  EXPECT_THAT(refusal_of(as_in_the_case, case_of("0 0 0 0 0 1 0 1 1 0.5\n0 0 0 0 0 1 0 1 1 0.5\n")),
              HasSubstr("add a header"));
}

}  // namespace
}  // namespace curlew::test

// Ports on lines of several media, conductors and modes.
#include <Eigen/Dense>
#include <random>

#include "support/cross_sections.hpp"
#include "support/resumed.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

using WavePorts = OnEachBackend;
CURLEW_ON_EACH_BACKEND(WavePorts);

constexpr const char* on_a_board = R"(
  material = [{ regions = 1 }, { regions = 2, permittivity = 4 }]
  boundary = [{ surfaces = 10, type = "pec" }])";

/// The metal lies on the board's top, on the cells across x for which `is_metal` holds.
Mesh board_line(const std::vector<double>& across, const std::function<bool(double)>& is_metal) {
  return drawn_line(
      {{across, {0, 0.6, 1.3, 2.5}, even_planes(0, 1.6, 2)}},
      [&](const Point& at) { return at.y == 1 && is_metal(at.x) ? 10 : 0; },
      [](const Point& at) { return at.y < 1 ? 2 : 1; });
}
Mesh microstrip() {
  return board_line({-2.4, -1.2, -0.6, 0, 0.6, 1.2, 2.4}, [](double x) { return is_within(x, 2, 4); });
}
Mesh coplanar() {
  return board_line({-1.8, -1, -0.4, 0.4, 1, 1.8},
                    [](double x) { return !is_within(x, 1, 2) && !is_within(x, 3, 4); });
}
Mesh strip_pair() {
  return board_line({-2.2, -1.1, -0.3, 0.3, 1.1, 2.2},
                    [](double x) { return is_within(x, 1, 2) || is_within(x, 3, 4); });
}

constexpr const char* thick_on_a_board = R"(
  material = [{ regions = 1 }, { regions = 2, permittivity = 4 }]
  boundary = [{ surfaces = 10, type = "impedance", conductivity = 1e11, thickness = 0.05 }])";

TEST_P(WavePorts, AgreeWithTheVolumeOnThickStrips) {
  const Outcome run(strip_pair(), between_ports(12, 24, 2, thick_on_a_board), GetParam(), {}, 2);
  Columns lines = run.table("s");
  Worst echo, delay;
  for (std::size_t row = 0; const auto& [hertz, s] : scattering_of(run, 4)) {
    for (int mode = 0; mode < 2; ++mode) {
      const double index = std::sqrt(lines[fmt::format("effective_permittivity{}", mode + 1)].at(row));
      delay.note(-std::arg(s(2 + mode, mode)) / (1.6e-3 * wave_number(hertz) * index) - 1);
      echo.note(std::abs(s(mode, mode)));
    }
    ++row;
  }
  EXPECT_LT(decibels(echo.shown_as("reflection")), -45);
  EXPECT_LT(delay.shown_as("error of the delay"), 0.005);
}

TEST_P(WavePorts, MatchPlainLinesAndLoseNothing) {
  for (int ranks = 1;
       const auto& [mesh, modes] : {std::pair{microstrip(), 1}, {coplanar(), 1}, {strip_pair(), 2}}) {
    const Outcome run(mesh, between_ports(6, 24, modes, on_a_board), GetParam(), {}, ranks++ == 2 ? 2 : 1);
    Columns lines = run.table("s");
    Worst stray, conversion, loss, delay;
    for (std::size_t row = 0; auto& [hertz, s] : scattering_of(run, 2 * modes)) {
      for (int mode = 0; mode < modes; ++mode) {
        const Complex through = std::exchange(s(modes + mode, mode), 0);
        const double index = std::sqrt(lines[fmt::format("effective_permittivity{}", mode + 1)].at(row));
        loss.note(decibels(std::abs(through)));
        delay.note(-std::arg(through) / (1.6e-3 * wave_number(hertz) * index) - 1);
      }
      if (modes == 2) {
        conversion.note(Eigen::Vector4cd(s(1, 0), s(3, 0), s(0, 1), s(2, 1)).cwiseAbs().maxCoeff());
      }
      stray.note(s.leftCols(modes).cwiseAbs().maxCoeff());
      ++row;
    }
    EXPECT_LT(decibels(stray.shown_as("reflection")), -45);
    if (modes == 2) {
      EXPECT_LT(decibels(conversion.shown_as("conversion")), -50);
    }
    EXPECT_LT(loss.shown_as("loss in dB"), 0.01);
    EXPECT_LT(delay.shown_as("error of the delay"), 0.01);
  }
}

TEST_P(WavePorts, GiveAPairByConductorAndInMixedModes) {
  const Outcome run(strip_pair(), between_ports(10, 24, 2, on_a_board), GetParam(),
                    {"solver.order=2", "monitor[0].reference_impedance=60"});
  Columns lines = run.table("s");
  const auto modal = scattering_of(run, 4), by_conductor = scattering_of(run, 4, "s_conductors"),
             mixed = scattering_of(run, 4, "s_mixed");
  Worst error;
  for (std::size_t i = 0; i < modal.size(); ++i) {
    const auto line_in = [&](int mode, double ohms) {
      return slab_in_a_line(lines[fmt::format("Z{}_line_real_ohm", mode)][i] / ohms,
                            1.6e-3 * wave_number(modal[i].hertz) *
                                std::sqrt(lines[fmt::format("effective_permittivity{}", mode)][i]));
    };
    const auto [odd_back, odd_on] = line_in(1, 120);
    const auto [even_back, even_on] = line_in(2, 30);
    const Eigen::Vector4cd expected{even_back + odd_back, even_back - odd_back, even_on + odd_on,
                                    even_on - odd_on};
    error.note((by_conductor.at(i).s.col(0) - expected / 2).norm());
    error.note(std::abs(mixed.at(i).s(0, 0) - odd_back) + std::abs(mixed[i].s(3, 1) - even_on));
    error.note(std::abs(modal[i].s(1, 1) - line_in(2, 60).first));
  }
  EXPECT_LT(error.shown_as("error against coupled lines"), 0.02);
  EXPECT_GT(lines["Z1_line_real_ohm"].at(0), 2 * lines["Z2_line_real_ohm"].at(0));
  EXPECT_THAT(content_of(run.file("s.s4p")), testing::AllOf(HasSubstr("renormalised"), HasSubstr("R 60\n"),
                                                            HasSubstr("Port[2] = port 1, common")));
  EXPECT_TRUE(fs::exists(run.file("s_modes.vtp")));
}

TEST(WavePort, PointsOutAPairThatListsOneMode) {
  const Outcome run(strip_pair(), between_ports(10, 24, 1, on_a_board), device::Backend::cpu,
                    {"solver.order=1"});
  if (Communicator::world().is_root()) {
    EXPECT_THAT(run.warnings(), Contains(HasSubstr("give it modes = 2")));
  }
}

TEST(WavePort, KeepsItsSideOfAnOpenModelClosed) {
  if (!has_models()) GTEST_SKIP() << "the build found no Gmsh";
  const std::string toml = between_ports(
      8, 12, 1,
      R"(model = { open = ["zmin"], solid = [{ name = "air", box = { min = [0, 0, 0], max = [23, 10, 9] } }] })");
  EXPECT_THAT(refusal_of(as_in_the_case, toml), HasSubstr("each open side is a port"));
}

TEST_P(WavePorts, AgreeOnDegenerateModesWhateverTheirMeshes) {
  TestBox box{.cells = {3, 3, 1}, .bounds = {{0, 0, 0}, {20, 20, 6}}};
  Mesh mesh = box();
  for (Point& at : mesh.vertices) {
    at.x += at.z > 0 && is_within(at.x, 1, 19) && is_within(at.y, 1, 19) ? at.y / 8 : 0;
  }
  const Outcome run(mesh, between_ports(12, 14, 4), GetParam(),
                    {"solver.order=4", "port[1].reference_offset=6"});
  Worst error;
  for (const auto& [hertz, s] : scattering_of(run, 8)) {
    error.note((s.bottomLeftCorner(4, 4) - Eigen::Matrix4cd::Identity()).cwiseAbs().maxCoeff());
  }
  EXPECT_LT(error.shown_as("error of the transmission"), 2e-3);
}

/// A step in the H plane from a guide `wide` across to one that is `narrow`, with one common side. The first
/// modes of each, by mode matching.
Eigen::MatrixXcd matched_step(double hertz, double wide, double narrow, int listed) {
  const int many = 150, few = static_cast<int>(many * narrow / wide);
  const auto root_of_admittance = [&](int mode, double width) {
    return std::sqrt(std::conj(
        std::sqrt(Complex(std::pow(wave_number(hertz), 2) - std::pow((mode + 1) * pi / width, 2)))));
  };
  const Eigen::MatrixXcd overlaps =
      Eigen::MatrixXcd::NullaryExpr(many, few, [&](Eigen::Index m, Eigen::Index n) {
        const double p = static_cast<double>(m + 1) * pi / wide, q = static_cast<double>(n + 1) * pi / narrow;
        const double integral = std::abs(p - q) < 1e-6 ? narrow / 2
                                                       : std::sin((p - q) * narrow) / (2 * (p - q)) -
                                                             std::sin((p + q) * narrow) / (2 * (p + q));
        return 2 * integral / std::sqrt(wide * narrow) * root_of_admittance(static_cast<int>(m), wide) /
               root_of_admittance(static_cast<int>(n), narrow);
      });
  const Eigen::MatrixXcd one = Eigen::MatrixXcd::Identity(few, few),
                         inverse = (one + overlaps.transpose() * overlaps).inverse();
  const Eigen::MatrixXcd through = 2 * inverse * overlaps.transpose();
  Eigen::MatrixXcd s(2 * listed, 2 * listed);
  s << (overlaps * through - Eigen::MatrixXcd::Identity(many, many)).topLeftCorner(listed, listed),
      through.transpose().topLeftCorner(listed, listed), through.topLeftCorner(listed, listed),
      (2 * inverse - one).topLeftCorner(listed, listed);
  return s;
}

/// 36 mm wide up to z = 0, and then 24 mm. The field does not enter the box behind the step's sheets.
Mesh step(const std::vector<double>& along) {
  const auto place = static_cast<double>(std::ranges::find(along, 0) - along.begin());
  const auto surface = [=, end = static_cast<double>(along.size() - 1)](const Point& at) {
    if (at.x >= 4 && (at.z == place || (at.z > place && at.x == 4))) return 10;
    return at.z == end && at.x > 4 ? 11 : 0;
  };
  return drawn_line({{{0, 8, 16, 21.5, 24, 26.5, 31, 36}, {0, 4}, along}}, surface, one_region);
}
constexpr const char* metal_step = R"(boundary = [{ surfaces = 10, type = "pec" }])";

TEST_P(WavePorts, MatchTheEvanescentModesThatReachThem) {
  std::mt19937 random(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test is to be repeatable
  std::uniform_real_distribution<double> lead(4, 12);
  Worst error;
  for (const int ranks : {1, 3, 1}) {
    // The band ends 2% below the wide guide's second cutoff.
    const double before = lead(random), after = lead(random);
    const Outcome run(step({-before, -2.5, 0, 2.5, after}), between_ports(6.8, 8.16, 1, metal_step),
                      GetParam(),
                      {fmt::format("port[0].reference_offset={}", before),
                       fmt::format("port[1].reference_offset={}", after)},
                      ranks);
    for (const auto& [hertz, s] : scattering_of(run, 2)) {
      error.note((s - matched_step(hertz, 36e-3, 24e-3, 1)).cwiseAbs().maxCoeff());
    }
  }
  EXPECT_LT(error.shown_as("error against mode matching"), 5e-3);
}

TEST_P(WavePorts, OwnUpToTheModesThatTheyCannotMatch) {
  // A capacitive window across half of a guide's height, whose near field has far more modes than are
  // matched.
  const auto with_lead = [](double lead, int ranks) {
    const Mesh mesh = drawn_line(
        {{even_planes(0, 23, 3), {0, 3.5, 5, 6.5, 10}, {-lead, -lead / 2, 0, 2, 6, 11}}},
        [](const Point& at) { return at.z == 2 && at.y < 2 ? 10 : 0; }, one_region);
    return Outcome(mesh, between_ports(8.2, 12.4, 1, metal_step), GetParam(), {}, ranks);
  };
  const Outcome far = with_lead(8, 1), near = with_lead(1.5, 2);
  EXPECT_THAT(content_of(far.file("summary.json")), HasSubstr(R"("status": "finished")"));
  EXPECT_THAT(far.warnings(), Not(Contains(HasSubstr("than it can match"))));
  EXPECT_THAT(content_of(near.file("summary.json")), HasSubstr(R"("status": "unconverged")"));
  EXPECT_THAT(content_of(near.file("summary.json")), HasSubstr("more modes reach port 1 than it can match"));

  Worst error;
  const std::vector<Scattering> right = scattering_of(far, 2);
  for (std::size_t i = 0; const auto& [hertz, s] : scattering_of(near, 2)) {
    error.note((s.cwiseAbs() - right[i++].s.cwiseAbs()).cwiseAbs().maxCoeff());
  }
  const double estimate = near.summary("/results/s/estimated_error");
  EXPECT_LT(error.shown_as("error by the short lead"), estimate);
  EXPECT_GT(10 * error.shown_as("error by the short lead"), estimate);
}

TEST_P(WavePorts, GiveAllModesOfAStepInAnOvermodedGuide) {
  const Mesh mesh = step({-16, -8, -2.5, 0, 2.5, 8, 14});
  const std::vector<std::string> planes{"port[0].reference_offset=16", "port[1].reference_offset=14",
                                        "solver.order=4"};
  const Outcome run(mesh, between_ports(9, 14, 3, metal_step), GetParam(), planes);
  Worst error;
  std::vector<double> second;
  for (const auto& [hertz, s] : scattering_of(run, 6)) {
    // The cutoffs of the third wide mode and the second narrow one coincide.
    const double cutoff = si::c0 / 24e-3;
    const std::vector<int> travelling = hertz > cutoff ? std::vector{0, 1, 2, 3, 4} : std::vector{0, 1, 3};
    second.push_back(std::norm(s(1, 0)));
    if (std::abs(hertz / cutoff - 1) < 0.02) continue;
    const Eigen::MatrixXcd exact = matched_step(hertz, 36e-3, 24e-3, 3);
    error.note((s(travelling, travelling).cwiseAbs() - exact(travelling, travelling).cwiseAbs())
                   .cwiseAbs()
                   .maxCoeff());
    error.note((s(travelling, travelling).diagonal() - exact(travelling, travelling).diagonal())
                   .cwiseAbs()
                   .maxCoeff());
  }
  EXPECT_LT(error.shown_as("error against mode matching"), 5e-3);

  std::vector<std::string> one_turn = planes;
  one_turn.insert(one_turn.end(),
                  {"monitor[0].drive=1", "monitor[0].band=[9e9, 11.5e9]", "monitor[0].frequencies=7"});
  const Outcome single(mesh, between_ports(9, 14, 1, metal_step), GetParam(), one_turn, 2);
  EXPECT_THAT(single.table("s")["unlisted_power1"],
              testing::Pointwise(testing::DoubleNear(2e-3), std::span(second).first(7)));
  if (Communicator::world().is_root()) {
    EXPECT_THAT(single.warnings(), Contains(HasSubstr("modes that S does not list")));
  }
  EXPECT_LT(single.summary("/results/s/power_balance"), 1e-3) << "their power is no loss";
}

TEST_P(WavePorts, LetNoEnergyGrowInRandomLines) {
  std::mt19937 random(5);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test is to be repeatable
  std::uniform_real_distribution<double> uniform;
  for (int trial = 0; trial < 3; ++trial) {
    const Mesh mesh = drawn_line(
        {{{0, 3 + 3 * uniform(random), 9, 14}, {0, 2 + 2 * uniform(random), 7}, {0, 4}}},
        [&](const Point& at) { return trial > 0 && at.y == 1 && is_within(at.x, 1, 2) ? 10 : 0; },
        [](const Point& at) { return at.y < 1 ? 2 : 1; });
    const Outcome run(mesh,
                      fmt::format(R"(
      length_unit = "mm"
      solver = {{ order = 2, end_time = 30e-9 }}
      material = [{{ regions = 1 }}, {{ regions = 2, permittivity = {} }}]
      boundary = [{{ surfaces = "xmax", type = "{}" }}{}]
      port = [{{ type = "waveguide", surface = "zmin" }}]
      source = [{{ type = "dipole", position = [7, 5, 2], direction = [1, 1, 1], band = [2e9, 11e9] }}]
      monitor = [{{ type = "energy", every = 2e-10 }}])",
                                  2 + 4 * uniform(random), trial == 1 ? "pmc" : "pec",
                                  trial > 0 ? R"(, { surfaces = 10, type = "pec" })" : ""),
                      GetParam());
    EXPECT_LT(largest_rise(run, 2e-9), 1e-5);
  }
}

TEST_P(WavePorts, TakeLocalStepsAndResumeOnOtherRanks) {
  expect_to_resume_alike(
      board_line({-2.4, -0.6, -0.3, 0.6, 2.4}, [](double x) { return is_within(x, 1, 3); }),
      between_ports(15, 35, 1, thick_on_a_board), GetParam());
}

}  // namespace
}  // namespace curlew::test

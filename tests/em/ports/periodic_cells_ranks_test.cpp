// Periodic cells at an angle, and with a phase.
#include <random>

#include "support/cross_sections.hpp"
#include "support/resumed.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

using PeriodicCells = OnEachBackend;
CURLEW_ON_EACH_BACKEND(PeriodicCells);

std::string cell_case(const std::string& filling, double theta, double phi, double lead,
                      const std::string& band) {
  return fmt::format(R"(
    length_unit = "mm"
    material = [{{ regions = 1 }}, {{ regions = 2, {0} }}]
    boundary = [{{ surfaces = ["xmin", "xmax"], type = "periodic" }}, {{ surfaces = ["ymin", "ymax"], type = "periodic" }}]
    port = [{{ type = "floquet", surface = "zmin", reference_offset = {3} }}, {{ type = "floquet", surface = "zmax", reference_offset = {3} }}]
    monitor = [{{ type = "s_parameters", name = "s", band = {4}, frequencies = 13, theta = "{1} deg", phi = "{2} deg" }}])",
                     filling, theta, phi, lead, band);
}

Mesh slab() {
  return drawn_line({{{0, 2.5, 5}, {0, 2.5, 5}, {-2, 0, 2, 4, 6}}}, nothing,
                    [](const Point& at) { return is_within(at.z, 1, 3) ? 2 : 1; });
}

/// Against Fresnel's formulas, for a slab 4 mm thick whose permittivity is given by axis, with the wave along
/// x.
double slab_error(const Outcome& run, double theta,
                  const std::function<Vec3<Complex>(double hertz)>& permittivity_at) {
  const double sine = std::sin(theta * pi / 180), cosine = std::cos(theta * pi / 180);
  Worst error;
  for (const auto& [hertz, s] : scattering_of(run, 4)) {
    const Vec3<Complex> permittivity = permittivity_at(hertz);
    const Complex te = std::sqrt(permittivity.y - sine * sine),
                  tm = std::sqrt(permittivity.x * (1.0 - sine * sine / permittivity.z));
    Eigen::Matrix4cd exact = Eigen::Matrix4cd::Zero();
    for (int mode = 0;
         const auto& [index, impedance] : {std::pair{te, cosine / te}, {tm, tm / permittivity.x / cosine}}) {
      const Complex r = (impedance - 1.0) / (impedance + 1.0),
                    passage = std::exp(Complex(0, -4e-3) * wave_number(hertz) * index);
      const Complex echoes = 1.0 - r * r * passage * passage;
      exact(mode, mode) = exact(mode + 2, mode + 2) = r * (1.0 - passage * passage) / echoes;
      exact(mode, mode + 2) = exact(mode + 2, mode) = (1.0 - r * r) * passage / echoes;
      ++mode;
    }
    error.note((s - exact).cwiseAbs().maxCoeff());
  }
  return error.shown_as(fmt::format("error at {:.1f}°", theta));
}

TEST_P(PeriodicCells, GiveFresnelsFormulasAtAnyAngle) {
  for (int trial = 0; const double theta : {0.0, 30.0, std::atan(2) * 180 / pi, 75.0}) {
    const Outcome run(slab(), cell_case("permittivity = 4", theta, 37.0 * trial, 2, "[4e9, 16e9]"),
                      GetParam(), {"solver.order=2"}, trial == 1 ? 3 : 1);
    EXPECT_LT(slab_error(run, theta, [](double /*hertz*/) { return Vec3<Complex>{4, 4, 4}; }), 2e-3);
    EXPECT_THAT(run.warnings(), testing::IsEmpty());
    ++trial;
  }
}

TEST_P(PeriodicCells, TakeCrystalsWithALossByAxisOnCurvedElements) {
  const std::string crystal = "permittivity = [3, 4, 5], loss_tangent = [0.03, 0.01, 0]";
  const auto curved = swirled(
      [] {
        return TestBox{.cells = {2, 2, 4},
                       .region = [](const Point& at) { return is_within(at.z, 0.25, 0.75) ? 2 : 1; }}();
      },
      0);
  Mesh mesh = curved();
  // The interfaces stay flat.
  Model model;
  model.text = as_msh(mesh, [](const Point& at) {
    const double bulge = 0.2 * std::sin(pi * at.x) * std::sin(pi * at.y);
    return Point{5 * at.x + bulge, 5 * at.y - bulge, 8 * at.z - 2};
  });
  const Outcome run(model, cell_case(crystal, 40, 0, 2, "[9.5e9, 10.5e9]"), GetParam());
  const auto at = [](double /*hertz*/) { return Vec3<Complex>{{3, -0.09}, {4, -0.04}, 5}; };
  EXPECT_LT(slab_error(run, 40, at), 2e-3);
  EXPECT_LT(run.summary("/results/s/power_balance"), 1e-3);
}

/// Bars 12 mm wide and 5 mm high along y, every 30 mm.
Mesh grating() {
  return drawn_line({{{0, 6, 12, 21, 30}, {0, 3, 6}, {-22, -13, -5, 0, 5, 10, 18, 27}}}, nothing,
                    [](const Point& at) { return at.x < 2 && is_within(at.z, 3, 4) ? 2 : 1; });
}

TEST_P(PeriodicCells, ShareOutAllPowerAmongTheOrders) {
  // At 20° the order -1 travels from 7.45 GHz, and the next from 14.9 GHz.
  const Outcome run(grating(), cell_case("permittivity = 2.5", 20, 0, 0, "[5e9, 11e9]"), GetParam());
  const std::vector<Scattering> all = scattering_of(run, 8);
  Worst imbalance;
  for (const auto& [hertz, s] : all) {
    if (std::abs(hertz / 7.446e9 - 1) < 0.02) continue;
    for (const int column : {0, 1, 2, 3}) {
      imbalance.note(s.col(column).squaredNorm() - (column < 2 || hertz > 7.446e9 ? 1 : 0));
    }
  }
  EXPECT_LT(imbalance.shown_as("imbalance"), 2e-3);
  // The powers of the orders 0 and -1, back and onward, at 10 GHz. They are from grcwa with 201 orders.
  const std::array<std::array<double, 4>, 2> rcwa{
      {{0.0654, 0.0340, 0.8531, 0.0476}, {0.0227, 0.0214, 0.9389, 0.0171}}};
  for (const int tm : {0, 1}) {
    for (int order = 0; order < 4; ++order) {
      EXPECT_NEAR(std::norm(all.at(10).s(2 * order + tm, tm)), rcwa[tm][order], 3e-3);
    }
  }
}

TEST_P(PeriodicCells, LaunchEachOrderWithoutItsOpposite) {
  const std::string toml = cell_case("permittivity = 2.5", 0, 0, 0, "[11e9, 13e9]");
  const std::vector<std::string> first_port{"solver.order=2", "monitor[0].drive=1"};
  std::vector<std::string> one_of_two = first_port;
  one_of_two.emplace_back("port[0].modes=4");
  Columns all = Outcome(grating(), toml, GetParam(), first_port).table("s"),
          some = Outcome(grating(), toml, GetParam(), one_of_two).table("s");
  for (const auto& [row, column] : {std::pair{2, 2}, {0, 2}, {3, 3}, {1, 3}}) {
    const std::vector<double> expected = all[io::scattering_name(12 * row + column, 12) + "_real"];
    ASSERT_FALSE(expected.empty());
    EXPECT_THAT(some[io::scattering_name(10 * row + column, 10) + "_real"],
                testing::Pointwise(testing::DoubleNear(3e-3), expected));
  }
}

TEST_P(PeriodicCells, WithSharpEdgesStayWithinTheirEstimateAtSteepAngles) {
  // Metal strips, half as wide as the lattice's 3 mm, with E across them. This is Weinstein's exact solution.
  const Mesh mesh = drawn_line(
      {{{0, 0.75, 1.1, 1.9, 2.25, 3}, {0, 0.8, 1.6}, {-2, -0.5, 0, 0.5, 2}}},
      [](const Point& at) { return at.z == 2 && is_within(at.x, 1, 4) ? 10 : 0; },
      [](const Point& at) { return at.z > 3 ? 2 : 1; });
  for (const double theta : {55, -70}) {
    const Outcome run(mesh, cell_case("permittivity = 1", theta, 90, 2, "[15e9, 30e9]"), GetParam(),
                      {"solver.order=2", "boundary[2]={surfaces=10, type='pec'}", "monitor[0].drive=1"},
                      theta > 0 ? 2 : 1);
    Columns table = run.table("s");
    Worst error;
    for (std::size_t i = 0; i < table["frequency_Hz"].size(); ++i) {
      const double x = table["frequency_Hz"][i] / si::c0 * 3e-3 * std::cos(theta * pi / 180);
      double angle = 0;
      for (int n = 1; n < 10000; ++n) angle += std::asin(x / (2 * n - 1)) - std::asin(x / (2 * n));
      error.note(std::hypot(table["S11_real"].at(i), table["S11_imag"].at(i)) - std::sin(angle));
    }
    // The reflection's peak is about a tenth, on which the estimate counts.
    EXPECT_LT(10 * error.shown_as("error of the reflection"), 2 * run.summary("/results/s/estimated_error"));
    EXPECT_LT(run.summary("/results/s/estimated_error"), theta > 0 ? 0.2 : 0.9);
  }
}

TEST_P(PeriodicCells, AtAnAngleGiveLumpedPortsTheirTruePhases) {
  // A short strip over the ground, with a port at each end, hardly feels its neighbours.
  const auto surface = [](const Point& at) {
    if (!is_within(at.y, 1, 2) || at.z > 1) return 0;
    return at.x == 1 ? 11 : at.x == 3 ? 12 : at.z == 1 && is_within(at.x, 1, 3) ? 10 : 0;
  };
  const Outcome run(drawn_line({{{0, 4, 10, 16, 20}, {0, 2, 6, 8}, {0, 2, 5, 10}}}, surface, one_region), R"(
    length_unit = "mm"
    solver.order = 2
    boundary = [{ surfaces = ["xmin", "xmax"], type = "periodic" }, { surfaces = ["ymin", "ymax"], type = "periodic" },
                { surfaces = 10, type = "pec" }]
    port = [{ type = "floquet", surface = "zmax" }, { type = "lumped", surface = 11, resistance = 90 },
            { type = "lumped", surface = 12, resistance = 90 }]
    monitor = [{ type = "s_parameters", name = "s", band = [2e9, 4e9], frequencies = 3, theta = "30 deg" },
               { type = "port", name = "feed", port = 3 }])",
                    GetParam());
  Worst asymmetry;
  for (const auto& [hertz, s] : scattering_of(run, 4)) asymmetry.note(std::arg(s(3, 2) / s(2, 3)));
  EXPECT_LT(asymmetry.shown_as("difference of the phases"), 0.1) << "in tilted time it is 1 at 4 GHz";
  EXPECT_TRUE(fs::exists(run.file("feed_port3.csv"))) << "it sees the turns after a Floquet port's";
}

TEST_P(PeriodicCells, AtAnAngleLetNoEnergyGrowAndResume) {
  const std::string toml = cell_case("permittivity = 2.5", 50, 25, 0, "[12e9, 30e9]");
  const Mesh mesh = drawn_line({{{0, 0.6, 4}, {0, 2, 4}, {-4, -2, 0, 0.5, 3, 5}}}, nothing,
                               [](const Point& at) { return at.x < 1 && is_within(at.z, 2, 3) ? 2 : 1; });
  expect_to_resume_alike(mesh, toml + "\nsolver.batch = 4", GetParam());
  const Outcome run(mesh, toml, GetParam(),
                    {"solver.order=1", "solver.end_time=15e-9", "monitor[0].drive=1",
                     "monitor=[{type='s_parameters', band=[12e9, 30e9], theta=0.9, phi=0.4, drive=1}, "
                     "{type='energy', every=2e-10}]"});
  EXPECT_LT(largest_rise(run, 1e-9), 1e-8);
}

TEST_P(PeriodicCells, LitAtAnAngleGiveAnArraysScanImpedance) {
  // Waveguides that fill their cells, between thin walls, scanned in the H plane.
  const Mesh mesh = drawn_line(
      {{{0, 2, 10, 18, 20}, {0, 3, 6}, {-16, -8, -2, 0, 2, 8, 16}}},
      [](const Point& at) {
        return at.z < 3 && at.z > 0 && (at.x == 0 || at.x == 4)   ? 10
               : at.z > 0 && at.z < 3 && (at.y == 0 || at.y == 2) ? 11
                                                                  : 0;
      },
      one_region);
  const Outcome run(mesh, R"(
    length_unit = "mm"
    boundary = [{ surfaces = ["xmin", "xmax"], type = "periodic" }, { surfaces = ["ymin", "ymax"], type = "periodic" }]
    port = [{ type = "floquet", surface = "zmax" }, { type = "waveguide", surface = "zmin" }]
    monitor = [{ type = "s_parameters", name = "s", band = [8.5e9, 10e9], frequencies = 4, theta = "20 deg", drive = 2 }])",
                    GetParam());
  Columns table = run.table("s");
  Worst error;
  for (std::size_t i = 0; i < table["frequency_Hz"].size(); ++i) {
    // This is Carlson and Heins's exact solution.
    const double k = wave_number(table["frequency_Hz"][i]),
                 guided = std::sqrt(k * k - std::pow(pi / 0.02, 2)), free = k * std::cos(pi / 9);
    error.note(std::hypot(table["S33_real"].at(i), table["S33_imag"].at(i)) -
               (free - guided) / (free + guided));
  }
  EXPECT_LT(error.shown_as("error of the reflection"), 5e-3);
}

TEST(PeriodicCell, RefusesWhatCannotBeLit) {
  const std::string toml = cell_case("permittivity = 4", 40, 0, 2, "[4e9, 16e9]");
  const auto refusal = [&](const std::string& change) { return refusal_of(slab(), toml, {change}); };
  EXPECT_THAT(refusal("material[0].permittivity=12"), HasSubstr("must stay below 35.2 deg"));
  EXPECT_THAT(refusal_of(slab(), toml, {"material[0].permittivity=12", "monitor[0].theta=-0.7"}),
              HasSubstr("must stay below"));
  EXPECT_THAT(refusal("monitor[0].theta=30"), HasSubstr("radians"));
  EXPECT_THAT(refusal("monitor[0].theta='89 deg'"), HasSubstr("85 deg at most"));
  EXPECT_THAT(refusal("boundary[0].type=pec"), HasSubstr("periodic boundaries all round"));
  EXPECT_THAT(refusal("boundary[0].phase=1"), HasSubstr("takes its phases from"));
  EXPECT_THAT(refusal("monitor[0].band=[4e9, 4e12]"), HasSubstr("more than 50 diffraction orders"));
  EXPECT_THAT(refusal("monitor=[{type='s_parameters', band=[4e9, 9e9], theta=0.3}, {type='fields'}]"),
              HasSubstr("takes only these monitors"));
}

constexpr const char* bloch_case = R"(
  boundary = [{ surfaces = ["xmin", "xmax"], type = "periodic", phase = "70 deg" }, { surfaces = ["ymin", "ymax"], type = "periodic", phase = "-40 deg" }]
  solver.end_time = 120e-9
  source = [{ type = "dipole", position = [0.3, 0.4, 0.1], direction = [0, 0, 1], band = [40e6, 290e6] }]
  monitor = [{ type = "resonances" }, { type = "energy", every = 5e-9 }])";

TEST_P(PeriodicCells, WithAPhaseHaveBlochsModes) {
  const Mesh mesh =
      drawn_line({{{0, 0.08, 0.4, 0.7, 1}, even_planes(0, 1, 3), {0, 0.3}}}, nothing, one_region);
  const auto hertz_of = [](double x, double y) { return si::c0 * std::hypot(x, y) / 360; };
  for (const int ranks : {1, 4}) {
    const Outcome run(mesh, bloch_case, GetParam(), {}, ranks);
    const std::vector<double> found = run.table("resonances")["frequency_Hz"];
    EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(2e4),
                                          {hertz_of(70, 40), hertz_of(290, 40), hertz_of(70, 320)}));
    EXPECT_LT(largest_rise(run, 30e-9), 1e-6) << "the two parts' energies are one";
  }
  expect_to_resume_alike(mesh, bloch_case, GetParam());
}

TEST_P(PeriodicCells, WithAPhaseHaveTheQOfTheirLoss) {
  const Mesh mesh = drawn_line({{even_planes(0, 1, 4), {0, 0.3}, {0, 0.3}}}, nothing, one_region);
  const std::string toml = R"(
    solver.end_time = 300e-9
    material = [{ regions = 1, conductivity = 2e-5 }]
    boundary = [{ surfaces = ["xmin", "xmax"], type = "periodic", phase = "100 deg" }, { surfaces = ["ymin", "ymax"], type = "pmc" }]
    source = [{ type = "dipole", position = [0.02, 0.14, 0.1], direction = [0, 0, 1], band = [60e6, 110e6] }]
    monitor = [{ type = "resonances" }])";
  const double hertz = si::c0 * 100 / 360;
  EXPECT_THAT(Outcome(mesh, toml, GetParam()).table("resonances")["Q"],
              testing::ElementsAre(testing::DoubleNear(two_pi * hertz * si::eps0 / 2e-5, 0.5)));
}

}  // namespace
}  // namespace curlew::test

// What a `resonances` monitor finds in a model that nothing excites.
#include <fmt/format.h>

#include <random>

#include "core/constants.hpp"
#include "support/open_cases.hpp"
#include "support/runs.hpp"
#include "support/same_results.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

std::string search_in(double low, double high, const std::string& more = "") {
  return fmt::format("monitor = [{{ type = 'resonances', name = 'modes', band = [{}, {}]{} }}]\n", low, high,
                     more);
}

/// The lowest, and each as often as it is degenerate.
std::vector<double> modes_of_a_box(const Point& sides) {
  std::vector<double> hertz;
  for (int i = 0; i < 1000; ++i) {
    const std::array halves{i % 10, i / 10 % 10, i / 100};
    const auto polarisations = std::max<std::int64_t>(0, 2 - std::ranges::count(halves, 0));
    hertz.insert(hertz.end(), polarisations,
                 si::c0 / 2 * std::hypot(halves[0] / sides.x, halves[1] / sides.y, halves[2] / sides.z));
  }
  std::ranges::sort(hertz);
  return hertz;
}

void expect_frequencies(const Outcome& run, const std::vector<double>& exact, double tolerance) {
  const std::vector<double> found = run.table("modes")["frequency_Hz"];
  ASSERT_EQ(found.size(), exact.size());
  Worst error;
  for (std::size_t i = 0; i < found.size(); ++i) error.note(found[i] / exact[i] - 1);
  EXPECT_LT(error.shown_as("error of the frequencies"), tolerance);
}

constexpr const char* ball = R"(
  model.solid = [{ name = "ball", sphere = { radius = 1 } }]
  material = [{ regions = "ball" }]
)";

using ModeSearch = OnEachBackend;
CURLEW_ON_EACH_BACKEND(ModeSearch);

TEST_P(ModeSearch, FindsEachModeOfRandomBoxesOnce) {
  std::mt19937 random(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test is to be repeatable
  std::uniform_real_distribution<double> side(0.6, 1);
  for (unsigned seed = 0; seed < 4; ++seed) {
    // The first is a cube, whose sixth to eleventh modes are one.
    const Point sides = seed == 0 ? Point{1, 1, 1} : Point{side(random), side(random), side(random)};
    std::vector<double> exact = modes_of_a_box(sides);
    auto end = exact.begin() + 6;
    while (end[0] < 1.01 * end[-1]) ++end;
    const double high = (end[0] + end[-1]) / 2, low = seed % 2 == 0 ? 0 : 0.9 * exact[0];
    exact.erase(end, exact.end());
    const Outcome run(
        TestBox{.cells = {2, 2, 2}, .bounds = {{}, sides}, .jitter = 0.05 * seed, .seed = seed}(),
        search_in(low, high), GetParam(), {"solver.order=3", fmt::format("solver.batch={}", 1 + seed)},
        seed == 1 ? 5 : 1);
    expect_frequencies(run, exact, 1e-3);
  }
}

TEST_P(ModeSearch, FindsASpheresDegenerateModes) {
  const double unit = si::c0 / two_pi;
  std::vector exact(3, 2.743707 * unit);
  exact.resize(8, 3.870239 * unit);
  expect_frequencies(Outcome(as_in_the_case, ball + search_in(2 * unit, 4.2 * unit), GetParam()), exact,
                     2e-3);
}

TEST_P(ModeSearch, GivesAPillboxItsFiguresOfMerit) {
  constexpr double radius = 0.088, gap = 0.1, beta = 0.8, ohms = 1e-8, first = 2.404826, second = 3.831706;
  Columns modes = Outcome(as_in_the_case, R"(
    solver = { order = 4, accuracy = 0.5 }
    model.solid = [{ name = "cavity", cylinder = { axis = [0, 0, 0.1], radius = 0.088 } }]
    material = [{ regions = "cavity" }]
    boundary = [{ surfaces = "cavity", type = "impedance", surface_resistance = "10 nohm" }]
    )" + search_in(1e9, 2.2e9, ", beam_axis = [[0, 0, 0], [0, 0, 0.1]], beta = 0.8"),
                          GetParam())
                      .table("modes");
  ASSERT_EQ(modes["Q"].size(), 6);
  const auto transit = [](double root) {
    return 2 * beta * radius / root * std::sin(root * gap / (2 * beta * radius));
  };
  const double volume = pi * radius * radius * gap,
               joules = si::eps0 / 2 * volume * std::pow(std::cyl_bessel_j(1, first), 2);
  const double factor = si::z0 * first / (2 * (1 + radius / gap));
  EXPECT_NEAR(modes["G_ohm"][0] / factor, 1, 2e-3);
  EXPECT_NEAR(modes["Q"][0] * ohms * std::sqrt(modes["frequency_Hz"][0] / 1.6e9) / factor, 1, 2e-3);
  EXPECT_NEAR(modes["R_over_Q_ohm"][0] * si::c0 * first / radius * joules / std::pow(transit(first), 2), 1,
              3e-3);
  EXPECT_NEAR(modes["peak_E_over_gradient"][0] * transit(first) / gap, 1, 5e-3);
  EXPECT_NEAR(modes["peak_B_over_gradient_T_m_per_V"][0] * si::c0 * transit(first) / gap / 0.581865, 1, 5e-3);
  EXPECT_GT(modes["field_flatness"][0], 0.99);
  // TM110 kicks by its B on the axis, which is half of E0 / c.
  const double dipole = si::eps0 / 4 * volume * std::pow(std::cyl_bessel_j(2, second), 2);
  Worst error;
  for (const int i : {4, 5}) {
    error.note(modes["transverse_R_over_Q_ohm"][i] * si::c0 * second / radius * dipole /
                   std::pow(beta * transit(second) / 2, 2) -
               1);
  }
  EXPECT_LT(error.shown_as("error of the transverse R/Q"), 0.01);
}

// TE011 and the pair TM111 are degenerate in any pillbox, and the walls' losses alone part them.
TEST_P(ModeSearch, KeepsUnlikeModesOfOneFrequencyApart) {
  constexpr double radius = 0.05, gap = 0.04, root = 3.831706, aspect = pi * radius / gap;
  const double wave = std::hypot(root, aspect), hertz = si::c0 * wave / (two_pi * radius);
  const double of_te = si::z0 / 2 * std::pow(wave, 3) / (root * root + 2 * radius / gap * aspect * aspect),
               of_tm = si::z0 / 2 * wave / (1 + 2 * radius / gap);
  for (const char* wall : {"type = 'pec'", "type = 'impedance', conductivity = 5.8e7"}) {
    std::vector<double> found = Outcome(as_in_the_case,
                                        fmt::format(R"(
      model.solid = [{{ name = "cavity", cylinder = {{ axis = [0, 0, {}], radius = {} }} }}]
      boundary = [{{ surfaces = "cavity", {} }}]
      )",
                                                    gap, radius, wall) +
                                            search_in(0.997 * hertz, 1.003 * hertz),
                                        GetParam(), {"solver.batch=2"})
                                    .table("modes")["G_ohm"];
    ASSERT_EQ(found.size(), 3) << wall;
    std::ranges::sort(found);
    Worst error;
    for (int i = 0; i < 3; ++i) error.note(found[i] / (i < 2 ? of_tm : of_te) - 1);
    EXPECT_LT(error.shown_as("error of G"), 0.02) << wall;
  }
}

// The R/Q is from an eigensolver in r and z. The profile has an idle point on the axis.
TEST_P(ModeSearch, ResolvesTheAxisBetweenNarrowPipes) {
  const Outcome run(as_in_the_case, R"(
    length_unit = "mm"
    model.sides = { xmin = 0, ymin = 0 }
    model.solid = [{ name = "cavity", revolve.profile = [[0, -30], [10, -30], [10, 0], [40, 0], [40, 20], [10, 20],
                                                         [10, 50], [0, 50], [0, 10]] }]
    boundary = [{ surfaces = ["xmin", "ymin"], type = "pmc", symmetry = true },
                { surfaces = ["zmin", "zmax"], type = "beam_pipe" }]
    )" + search_in(2e9, 4e9, ", beam_axis = [[0, 0, -30], [0, 0, 50]], beta = 0.6"),
                    GetParam());
  Columns modes = run.table("modes");
  ASSERT_EQ(modes["Q"].size(), 1);
  EXPECT_NEAR(modes["R_over_Q_ohm"][0] / 74.35, 1, 0.02);
  EXPECT_LT(modes["transverse_R_over_Q_ohm"][0], 1e-12);
  // The mode is trapped, so neither pipe takes any power.
  EXPECT_THAT(content_of(run.file("modes.csv")), HasSubstr(",inf,inf,inf,"));
}

TEST_P(ModeSearch, GivesAGuideItsDispersionAndGroupVelocity) {
  constexpr double width = 0.2, depth = 0.08, period = 0.05;
  Worst of_frequency, of_speed;
  for (const double phase : {0.3, -1.0}) {
    Columns modes =
        Outcome(TestBox{.cells = {3, 2, 1}, .bounds = {{}, {width, depth, period}}}(),
                fmt::format("boundary = [{{ surfaces = ['zmin', 'zmax'], type = 'periodic', phase = {} }}]\n",
                            phase) +
                    search_in(0.6e9, 1.85e9),
                GetParam(), {"solver.batch=2"}, phase > 0 ? 1 : 3)
            .table("modes");
    ASSERT_EQ(modes["Q"].size(), 2);
    for (const int m : {1, 2}) {
      const double k = std::hypot(m * pi / width, phase / period);
      of_frequency.note(modes["frequency_Hz"][m - 1] * two_pi / (k * si::c0) - 1);
      of_speed.note(modes["group_velocity_z_m_per_s"][m - 1] / si::c0 - phase / period / k);
    }
  }
  EXPECT_LT(of_frequency.shown_as("error of the frequencies"), 1e-4);
  EXPECT_LT(of_speed.shown_as("error of the group velocity, over c"), 1e-3);
}

TEST_P(ModeSearch, CountsThePowerThatLeavesAnyWay) {
  // A slab with the index 10 and a short behind it, in a parallel-plate line.
  const double hertz = 5 * si::c0 / (4 * 10 * 0.01), quality = 5 * pi / 2 / std::log(11.0 / 9);
  for (const char* exit : {"port=[{type='lumped', surface='zmax', resistance=376.73}]",
                           "boundary[1]={type='absorbing', surfaces='zmax'}",
                           "boundary[1]={type='beam_pipe', surfaces='zmax'}"}) {
    Columns modes = Outcome(guide(4, 4, {10, 4}, {1, 1, 7}), R"(
      length_unit = "mm"
      material = [{ regions = 1, permittivity = 100 }, { regions = 2 }]
      boundary = [{ surfaces = ["xmin", "xmax"], type = "pmc" }]
      )" + search_in(0.99 * hertz, 1.002 * hertz),
                            GetParam(), {exit})
                        .table("modes");
    ASSERT_GE(modes["Q"].size(), 1) << exit;
    EXPECT_NEAR(modes["frequency_Hz"].back() / hertz, 1, 2e-4) << exit;
    EXPECT_NEAR(modes["Q_external"].back() / quality, 1, 0.01) << exit;
  }
}

TEST_P(ModeSearch, FindsAModeThatLivesInALumpedPart) {
  const Outcome run(TestBox{.cells = {1, 1, 1}, .bounds = {{}, {0.01, 0.01, 0.01}}}(), R"(
    boundary = [{ surfaces = ["ymin", "ymax", "zmax"], type = "pmc" },
                { surfaces = "zmin", type = "lumped", inductance = "0.25 nH", capacitance = "100 pF", resistance = 1000 }]
    )" + search_in(0.5e9, 1.5e9),
                    GetParam());
  const double farads = 1e-10 + si::eps0 * 0.01;
  expect_frequencies(run, {1 / (two_pi * std::sqrt(0.25e-9 * farads))}, 1e-4);
  EXPECT_NEAR(run.table("modes")["Q"].at(0) / (1000 * std::sqrt(farads / 0.25e-9)), 1, 0.01);
}

TEST(ModeSearches, GoOnAfterACheckpoint) {
  const ScratchFolder folder;
  const fs::path file =
      folder.write("case.toml", "mesh.box = { min = [0, 0, 0], max = [1, 0.8, 0.6], cells = [2, 2, 1] }\n" +
                                    search_in(2e8, 3.3e8));
  const auto run = [&](int ranks) {
    run_on(
        ranks,
        {file, folder / "out", {"solver.backend=cpu", "solver.batch=2", "checkpoint.every_steps=70"}, true});
    return read_csv(folder / "out/modes.csv")["G_ohm"];
  };
  const std::vector<double> whole = run(1);
  Communicator::world().barrier();
  Communicator::world().on_root([&] { fs::remove(checkpoints_in(folder / "out").back()); });
  ASSERT_EQ(whole.size(), 3);
  EXPECT_THAT(run(2), testing::Pointwise(testing::DoubleNear(1e-4 * whole[0]), whole));
}

TEST(ModeSearches, RefuseWhatCannotWork) {
  const Mesh box = TestBox{.cells = {1, 1, 1}}();
  EXPECT_THAT(refusal_of(box, search_in(1e8, 1e10)), HasSubstr("a search finds up to 300"));
  EXPECT_THAT(refusal_of(box, search_in(1, 2)), HasSubstr("Check the band's unit"));
  EXPECT_THAT(refusal_of(box, search_in(1e8, 3e8), {"monitor[1]={type='energy'}"}),
              HasSubstr("nothing to watch"));
  EXPECT_THAT(refusal_of(box, search_in(1e8, 3e8, ", beta = 0.5")), HasSubstr("beam_axis"));
}

using LongModeSearch = OnGpu;

TEST_F(LongModeSearch, FindsTheFiftyLowestModesOfABox) {
  const Point sides{1, 0.81, 0.57};
  std::vector<double> exact = modes_of_a_box(sides);
  auto end = exact.begin() + 50;
  while (end[0] < 1.002 * end[-1]) ++end;
  const double high = (end[0] + end[-1]) / 2;
  exact.erase(end, exact.end());
  for (const int ranks : {1, 5}) {
    expect_frequencies(Outcome(TestBox{.cells = {4, 3, 3}, .bounds = {{}, sides}}(), search_in(0, high),
                               Backend::cuda, {"solver.order=5"}, ranks),
                       exact, 1e-5);
  }
}

TEST_F(LongModeSearch, FindsTheDegenerateModesOfASphere) {
  const double unit = si::c0 / two_pi;
  std::vector<double> exact;
  for (const auto& [root, count] :
       {std::pair(2.743707, 3), {3.870239, 5}, {4.493409, 3}, {4.973420, 7}, {5.763459, 5}}) {
    exact.insert(exact.end(), count, root * unit);
  }
  for (const int ranks : {1, 5}) {
    expect_frequencies(
        Outcome(as_in_the_case, ball + search_in(0, 5.9 * unit), Backend::cuda, {"solver.order=4"}, ranks),
        exact, 5e-4);
  }
}

}  // namespace
}  // namespace curlew::test

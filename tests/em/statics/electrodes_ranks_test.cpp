// The field of electrodes, their capacitances, and their supplies.
#include <fmt/format.h>

#include <random>

#include "core/constants.hpp"
#include "support/open_cases.hpp"
#include "support/runs.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

using Statics = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Statics);

std::string concentric_spheres(double size, int order) {
  return fmt::format(R"(
    length_unit = "mm"
    mesh.file = "spheres.geo"
    solver.order = {1}
    boundary = [{{ surfaces = "inner", type = "pec", potential = "1 kV" }},
                {{ surfaces = "cuts", type = "pmc" }}]
    monitor = [{{ type = "probe", position = [9, 8, 7], every = 1 }}]
    mesh.parameters.size = {0})",
                     size, order);
}

constexpr const char* octant_of_a_shell = R"(SetFactory("OpenCASCADE");
DefineConstant[size = 4];
Sphere(1) = {0, 0, 0, 20, 0, Pi / 2, Pi / 2}; Sphere(2) = {0, 0, 0, 10};
BooleanDifference(3) = {Volume{1}; Delete;}{Volume{2}; Delete;};
Physical Volume("gap") = {3};
Physical Surface("inner") = Surface In BoundingBox{-1, -1, -1, 11, 11, 11};
Physical Surface("cuts") = {Surface In BoundingBox{-1, -1, -1, 1, 21, 21}, Surface In BoundingBox{-1, -1, -1, 21, 1, 21},
                            Surface In BoundingBox{-1, -1, -1, 21, 21, 1}};
Mesh.MeshSizeMax = size; Mesh.ElementOrder = 3;
)";

/// Returns the errors of the capacitance and of the field, and the field's drift.
std::array<double, 3> errors_of_spheres(double size, int order, int steps, Backend backend, int ranks) {
  const ScratchFolder folder;
  folder.write("spheres.geo", octant_of_a_shell);
  run_on(ranks, {folder.write("case.toml", concentric_spheres(size, order)),
                 folder / "out",
                 {backend_override(backend), fmt::format("solver.steps={}", steps)}});
  Columns probe = read_csv(folder / "out/probe.csv");
  const Point at{0.009, 0.008, 0.007}, exact = 1000 * 0.02 / std::pow(norm(at), 3) * at;
  const auto field = [&](std::size_t row) {
    return Point{probe["Ex_V_per_m"].at(row), probe["Ey_V_per_m"][row], probe["Ez_V_per_m"][row]};
  };
  const std::array errors{
      std::abs(8 * read_csv(folder / "out/electrodes.csv")["C1_F"].at(0) / (2 * two_pi * si::eps0 * 0.02) -
               1),
      norm(field(0) - exact) / norm(exact), norm(field(1) - field(0)) / norm(exact)};
  fmt::print("errors of C {:.1e} and of E {:.1e}, drift {:.1e}\n", errors[0], errors[1], errors[2]);
  return errors;
}

TEST_P(Statics, ConcentricSpheresHaveTheirFieldAndKeepIt) {
  if (!has_models()) GTEST_SKIP() << "the build found no Gmsh";
  const auto [farads, field, drift] = errors_of_spheres(4, 3, 300, GetParam(), 2);
  EXPECT_LT(farads, 1e-4);
  EXPECT_LT(field, 1e-3);
  EXPECT_LT(drift, 1e-5);
}

using LongStatics = OnGpu;

TEST_F(LongStatics, ConcentricSpheresAreExactAndStaySoForTenThousandSteps) {
  EXPECT_THAT(errors_of_spheres(2, 3, 10000, Backend::cuda, 1), testing::Each(testing::Lt(1e-4)));
}

// Two layers in series, in a box whose sides repeat after as little as one cell.
TEST_P(Statics, RandomLayersHaveTheirCapacitanceOnAnyRanks) {
  std::mt19937 random(5);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test is to be repeatable
  std::uniform_real_distribution<double> from_one_to(1, 9);
  for (unsigned seed = 0; seed < 7; ++seed) {
    const double lower = from_one_to(random), upper = from_one_to(random), volts = from_one_to(random);
    const TestBox box{.cells = {1 + static_cast<int>(seed) % 3, 2, 2},
                      .region = [](const Point& at) { return at.z < 0.5 ? 1 : 2; }};
    const Outcome run(box(),
                      fmt::format(R"(
      solver = {{ order = {}, precision = "double" }}
      material = [{{ regions = 1, permittivity = [7, 3, {}] }}, {{ regions = 2, permittivity = {} }}]
      boundary = [{{ surfaces = ["xmin", "xmax"], type = "periodic" }}, {{ surfaces = ["ymin", "ymax"], type = "pmc" }},
                  {{ surfaces = "zmin", type = "pec", potential = {} }}, {{ surfaces = "zmax", type = "pec", potential = -2 }}]
      monitor = [{{ type = "energy" }}])",
                                  1 + seed + seed / 6, lower, upper, volts),
                      GetParam(), {}, 1 + static_cast<int>(seed));
    const double exact = 2 * si::eps0 / (1 / lower + 1 / upper);
    Columns electrodes = run.table("electrodes");
    Worst error;
    error.note(electrodes["C1_F"].at(0) / exact - 1);
    error.note(electrodes["C1_F"].at(1) / exact + 1);
    error.note(electrodes["charge_C"][0] / (exact * (volts + 2)) - 1);
    error.note(run.table("energy")["field_J"].back() / (exact * std::pow(volts + 2, 2) / 2) - 1);
    EXPECT_LT(error.value(), 1e-7) << seed;
  }
}

constexpr const char* plates = R"(
  mesh.box = { min = [0, 0, 0], max = [0.01, 0.01, 0.01], cells = [1, 1, 2] }
  boundary = [{ surfaces = ["xmin", "xmax", "ymin", "ymax"], type = "pmc", particles = "reflect" },
              { surfaces = "zmax", type = "pec", potential = "1 kV" }]
)";

// Without its supply, the anode would lose a fifth of its voltage.
TEST_P(Statics, ASupplyReplacesTheChargeThatArrivesAndPaysForItsEnergy) {
  const Outcome run(as_in_the_case, std::string(plates) + R"(
    solver = { order = 2, end_time = "3.5 ns" }
    particles = [{ species = "e-", surfaces = "zmin", current = "t < 2e-9 ? 0.01 : 0", count = 1000, coupling = "two_way" }]
    )",
                    GetParam(), {}, 2);
  EXPECT_NEAR(run.table("electrodes")["supplied_charge_C"].at(0) / 2e-11, 1, 1e-4);
  EXPECT_NEAR(run.summary("/energy_balance/supplied_J") / 2e-8, 1, 1e-4);
  EXPECT_NEAR(run.summary("/energy_balance/ended_J") / 2e-8, 1, 2e-3);
  EXPECT_NEAR(run.summary("/energy_balance/final_field_J") / run.summary("/energy_balance/initial_field_J"),
              1, 1e-4);
}

// The plates at the two ends are one electrode, of which only the lower loses charge.
TEST_P(Statics, EachSeparatePieceKeepsItsVoltage) {
  const Outcome run(TestBox{.cells = {2, 1, 1}, .sheet_at_x = 0.5}(), R"(
    solver = { order = 2, end_time = "200 ns" }
    boundary = [{ surfaces = ["ymin", "ymax", "zmin", "zmax"], type = "pmc", particles = "reflect" },
                { surfaces = ["xmin", "xmax"], type = "pec", potential = "-10 kV" }, { surfaces = 7, type = "pec" }]
    particles = [{ species = "e-", surfaces = "xmin", current = "t < 1e-7 ? 1 : 0", count = 500, coupling = "two_way" }]
    monitor = [{ type = "probe", position = [0.8, 0.5, 0.4], every = 1 }])",
                    GetParam(), {}, 3);
  EXPECT_THAT(run.table("probe")["Ex_V_per_m"],
              testing::ElementsAre(testing::DoubleNear(2e4, 1), testing::DoubleNear(2e4, 1)));
  EXPECT_NEAR(run.table("electrodes")["C1_F"].at(0) / (4 * si::eps0), 1, 1e-6);
  EXPECT_NEAR(run.table("electrodes")["supplied_charge_C"].at(0) / -1e-7, 1, 1e-3);
}

TEST_P(Statics, APlateMayCutTheModelInTwo) {
  if (!has_models()) GTEST_SKIP() << "the build found no Gmsh";
  const std::string model = R"(
    model.solid = [{ name = "gap", box = { min = [0, 0, 0], max = [1, 1, 3] }, mesh_size = 0.5 }, { name = "plate", box = { min = [0, 0, 1], max = [1, 1, 1.5] } }]
    material = [{ regions = "gap" }]
    boundary = [{ surfaces = ["xmin", "xmax", "ymin", "ymax"], type = "pmc" }, { surfaces = "plate", type = "pec", potential = 300 }]
    monitor = [{ type = "probe", position = [0.3, 0.4, 2] }])";
  const Outcome run(as_in_the_case, model, GetParam());
  EXPECT_THAT(run.table("probe")["Ez_V_per_m"],
              testing::ElementsAre(testing::DoubleNear(200, 1e-3), testing::DoubleNear(200, 1e-3)));
  EXPECT_GT(run.summary("/tetrahedra"), 100);
  EXPECT_THAT(refusal_of(as_in_the_case, model, {"model.solid[1].mesh_size=0.1"}),
              HasSubstr("cut out as metal"));
}

constexpr const char* ball_in_a_sphere = R"(
  length_unit = "mm"
  model.sides = { xmin = 0, ymin = 0, zmin = 0 }
  model.solid = [{ name = "gap", sphere = { center = [0, 0, 0], radius = 10 } }, { name = "ball", sphere = { center = [0, 0, 0], radius = 1 } }]
  material = [{ regions = "gap" }]
  boundary = [{ surfaces = "ball", type = "pec", potential = "-27 kV" }, { surfaces = ["xmin", "ymin", "zmin"], type = "pmc" }]
)";

TEST_P(Statics, AModelIsRefinedUntilItsProbeMeetsTheAccuracy) {
  if (!has_models()) GTEST_SKIP() << "the build found no Gmsh";
  const Outcome run(as_in_the_case, ball_in_a_sphere, GetParam(),
                    {"solver.accuracy=0.002", "monitor=[{type='probe', position=[1, 0.5, 1]}]"}, 3);
  const double error =
      std::abs(run.table("probe")["Ex_V_per_m"].at(0) / (-30 * 1e-3 / std::pow(1.5e-3, 3)) - 1);
  EXPECT_LT(error, 0.002);
  EXPECT_LT(run.summary("/results/electrodes/estimated_error"), 0.002);
  EXPECT_NEAR(8 * run.table("electrodes")["C1_F"].at(0) / (2 * two_pi * si::eps0 / 900), 1, 0.002 / 4);
}

TEST_P(Statics, AModelIsRefinedForItsFieldEmission) {
  if (!has_models()) GTEST_SKIP() << "the build found no Gmsh";
  const Outcome run(
      as_in_the_case, ball_in_a_sphere, GetParam(),
      {"solver.end_time=1e-12", "boundary[0].field_emission={work_function=4.5, enhancement=100}"}, 2);
  const double field = 3e9, density = 1.541434e-6 * field * field / 4.5 *
                                      std::exp(-6.83089e9 * std::pow(4.5, 1.5) / field);
  EXPECT_NEAR(
      run.summary("/results/field_emission/emitted_charge_C") / (-density * two_pi / 4 * 1e-6 * 1e-12), 1,
      0.02);
  EXPECT_THAT(run.warnings(), testing::IsEmpty());
}

TEST(Electrodes, LeaveNoFileIfTheRestOfTheCaseIsRefused) {
  if (!has_models()) GTEST_SKIP() << "the build found no Gmsh";
  const ScratchFolder folder;
  const RunRequest request{folder.write("case.toml", ball_in_a_sphere),
                           folder / "out",
                           {"solver.end_time=1e-12", "monitor=[{type='probe', position=[20, 1, 1]}]"}};
  Log log;
  EXPECT_THROW(run_case(request, Communicator::world(), log), SharedError);
  Communicator::world().barrier();
  EXPECT_FALSE(fs::exists(folder / "out"));
}

TEST(Electrodes, ThatCannotKeepAStaticFieldAreRefused) {
  for (const auto& [key, message] : std::vector<std::pair<std::string, std::string>>{
           {"boundary[0].type=pec", "touches grounded metal"},
           {"boundary[0]={surfaces=['xmin', 'xmax', 'ymin', 'ymax', 'zmin'], type='pec', potential=5}",
            "another potential"},
           {"boundary[0]={surfaces=['xmin', 'xmax', 'ymin', 'ymax', 'zmin'], type='pec', potential=1000}",
            "no field"},
           {"boundary[0].potential=1", "only metal"},
           {"boundary[1].potential='1 kA'", "a voltage"},
           {"boundary[2]={surfaces='zmin', type='absorbing'}", "open wall"},
           {"material=[{regions='box', conductivity=1}]", "losses or poles"},
           {"monitor=[{type='resonances', band=[1e9, 2e9]}]", "without potentials"}}) {
    EXPECT_THAT(refusal_of(as_in_the_case, plates, {key}), HasSubstr(message)) << key;
  }
}

}  // namespace
}  // namespace curlew::test

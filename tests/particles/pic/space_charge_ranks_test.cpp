// Charge with its own field, macroparticles of finite size, and local steps.
#include <fmt/format.h>

#include <complex>
#include <numeric>
#include <random>

#include "particles/energy_loss.hpp"
#include "support/coupled_cases.hpp"
#include "support/open_cases.hpp"
#include "support/runs.hpp"
#include "support/same_results.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

using SpaceCharge = OnEachBackend;
CURLEW_ON_EACH_BACKEND(SpaceCharge);

double spread_of(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  return std::sqrt(std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0) / count -
                   mean * mean);
}

constexpr const char* ball_of_charge = R"(
  length_unit = "mm"
  mesh.box = { min = [-30, -30, -30], max = [30, 30, 30], cells = [5, 5, 5] }
  solver.end_time = "0.5 ns"
  particles = [{ species = "e-", position = [0, 0, 0], position_spread = [3, 3, 3], momentum = [0, 0, 0], count = 3000, weight = 2.0805e6, coupling = "two_way" }]
)";

// Each shell of a Gaussian ball of 1 nC flies in the field of the charge within it.
TEST_P(SpaceCharge, ABallOfChargeExplodes) {
  const Outcome run(as_in_the_case, ball_of_charge, GetParam(), {}, 3);
  Columns ends = run.table("particles");
  EXPECT_NEAR((spread_of(ends["x_m"]) + spread_of(ends["y_m"]) + spread_of(ends["z_m"])) / (3 * 4.76e-3), 1,
              0.02);
  EXPECT_LT(std::abs(run.summary("/energy_balance/remainder_J") / run.summary("/energy_balance/flying_J")),
            2e-3);
  EXPECT_LT(run.summary("/gauss_law_error"), 1e-5);
  EXPECT_LT(
      Outcome(as_in_the_case, ball_of_charge, GetParam(), {"particles[0].neutralised=true", "solver.steps=5"})
          .summary("/energy_balance/flying_J"),
      1e-20);
}

// A slab that moves along itself has E = ρ (x - ½) / ε0 between its walls, and H = v × D, whenever it
// appears.
TEST_P(SpaceCharge, RandomSlabsHaveTheirFieldsFromTheirStart) {
  std::mt19937 random(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test is to be repeatable
  std::uniform_real_distribution<double> uniform(0.05, 0.95);
  for (int trial = 0; trial < 4; ++trial) {
    const double beta = uniform(random), x = 0.3 * uniform(random), start = trial % 2 * 1e-10, density = 1e4;
    std::string rows = "x_m,y_m,z_m,px_eV,py_eV,pz_eV,weight,time_s\n";
    constexpr int count = 20000;
    for (int i = 0; i < count; ++i) {
      rows += fmt::format("{},{},{},0,0,{},{},{}\n", (i + 0.5) / count, std::fmod(i * 0.7548776662, 1),
                          std::fmod(i * 0.569840291, 1), electron_mass_ev * beta / std::sqrt(1 - beta * beta),
                          density / count, start);
    }
    const ScratchFolder folder;
    const double exact = density * si::elementary_charge / si::eps0 * (x - 0.5);
    // The last has its E in the initial field already.
    const std::string given =
        trial == 2 ? fmt::format("initial.E = ['{} * (x - 0.5)', 0, 0]\n", exact / (x - 0.5)) : "";
    Columns probe = Outcome(as_in_the_case,
                            given + fmt::format(R"(
      mesh.box = {{ min = [0, 0, 0], max = [1, 1, 1], cells = [2, 1, 1] }}
      solver = {{ order = 1, end_time = 2e-10 }}
      boundary = [{{ surfaces = ["ymin", "ymax"], type = "periodic" }}, {{ surfaces = ["zmin", "zmax"], type = "periodic" }}]
      particles = [{{ species = "e+", file = '{}', coupling = "two_way" }}]
      monitor = [{{ type = "probe", position = [{}, 0.4, 0.7] }}])",
                                                folder.write("slab.csv", rows).string(), x),
                            GetParam(), {}, 1 + trial)
                        .table("probe");
    EXPECT_NEAR(probe["Ex_V_per_m"].front() / exact, start > 0 ? 0 : 1, 0.01) << trial;
    EXPECT_NEAR(probe["Ex_V_per_m"].back() / exact, 1, 0.01) << trial;
    if (given.empty()) {
      EXPECT_NEAR(probe["Hy_A_per_m"].back() * si::z0 / exact, beta, 0.01) << trial;
    }
  }
}

std::string pencil_beam(int count, double metres) {
  return fmt::format(R"case(
    mesh.box = {{ min = [-0.01, -0.01, 0], max = [0.01, 0.01, {1}], cells = [3, 3, {2}] }}
    solver.end_time = {3}
    [[particles]]
    species = "e-"
    position = [0.0005, 0.0002, 0]
    kinetic_energy = "1 GeV"
    direction = [0, 0, 1]
    count = {0}
    current = "1e-9 / (sqrt(2 * pi) * 0.015 / c0) * exp(-((t - 0.25e-9) * c0 / 0.015)^2 / 2)"
    coupling = "two_way"
  )case",
                     count, metres, std::lround(metres / 0.01), 0.55e-9 + metres / si::c0);
}

double joules_lost_in(const Outcome& run) {
  Columns hits = run.table("particles_hits");
  return si::elementary_charge *
         std::transform_reduce(hits["weight"].begin(), hits["weight"].end(),
                               hits["kinetic_energy_eV"].begin(), 0.0, std::plus(),
                               [](double weight, double energy) { return weight * (1e9 - energy); });
}

TEST_P(SpaceCharge, ADiscIsNotBrakedWhereAPointIs) {
  const Outcome run(as_in_the_case, pencil_beam(300, 0.03), GetParam(), {}, 2);
  const double of_points =
      joules_lost_in(Outcome(as_in_the_case, pencil_beam(300, 0.03), GetParam(), {"particles[0].radius=0"}));
  EXPECT_EQ(run.table("particles")["id"].size(), 300);
  EXPECT_LT(std::abs(joules_lost_in(run)), 0.003 * of_points);
  EXPECT_NEAR(joules_lost_in(run),
              run.summary("/energy_balance/final_field_J") + run.summary("/energy_balance/remainder_J"),
              1e-10);
  EXPECT_LT(run.summary("/gauss_law_error"), 1e-5);
}

TEST_P(SpaceCharge, SeveralThinBeamsInOneSetBecomeDiscs) {
  std::string rows = "x_m,y_m,z_m,px_eV,py_eV,pz_eV,weight,time_s\n";
  constexpr int count = 400;
  for (int i = 0; i < count; ++i) {
    const std::complex<double> at = std::polar(5e-3, two_pi * (i + 0.3) / 4);
    const double phase = (i + 0.5) / count * 2 - 1;
    rows += fmt::format("{},{},0,0,0,1000510868.4,1e7,{}\n", at.real(), at.imag(),
                        1e-10 * (1 + std::asin(phase) * 4 / two_pi));
  }
  const ScratchFolder folder;
  const std::string text = fmt::format(R"(
    mesh.box = {{ min = [-0.015, -0.015, 0], max = [0.015, 0.015, 0.02], cells = [5, 5, 2] }}
    solver.end_time = "0.3 ns"
    particles = [{{ species = "e-", file = '{}', coupling = "two_way" }}])",
                                       folder.write("beams.csv", rows).string());
  const auto damped_with = [&](const std::vector<std::string>& overrides) {
    return Outcome(as_in_the_case, text, GetParam(), overrides, 2).summary("/energy_balance/remainder_J");
  };
  EXPECT_LT(std::abs(damped_with({})), 0.05 * damped_with({"particles[0].radius=0"}));
}

using LongSpaceCharge = OnGpu;

TEST_F(LongSpaceCharge, APencilBeamPassesASmoothPipe) {
  Worst lost;
  lost.note(joules_lost_in(Outcome(as_in_the_case, pencil_beam(2000, 0.15), Backend::cuda)));
  EXPECT_LT(lost.shown_as("joules lost"), 15e-9);
}

/// The normalised emittance in x of the electrons that are within 5 mm of z at the end.
double emittance_near(double z, Columns& ends) {
  std::vector<double> x, u, sum;
  for (std::size_t i = 0; i < ends["z_m"].size(); ++i) {
    if (std::abs(ends["z_m"][i] - z) > 0.005) continue;
    x.push_back(ends["x_m"][i]);
    u.push_back(ends["px_eV"][i] / electron_mass_ev);
    sum.push_back(x.back() + u.back());
  }
  const double xx = std::pow(spread_of(x), 2), uu = std::pow(spread_of(u), 2);
  return std::sqrt(xx * uu - std::pow((std::pow(spread_of(sum), 2) - xx - uu) / 2, 2));
}

// The end wall kicks the beam as it enters. After that its electric and magnetic forces all but cancel.
TEST_F(LongSpaceCharge, ASteadyFastBeamKeepsItsEmittance) {
  const ScratchFolder folder;
  const fs::path pipe = folder.write("pipe.geo", R"(SetFactory("OpenCASCADE");
    Cylinder(1) = {0, 0, 0, 0, 0, 150, 12};
    Disk(10) = {0, 0, 0, 3};
    BooleanFragments{Volume{1}; Delete;}{Surface{10}; Delete;}
    Physical Volume("vacuum") = {1};
    Physical Surface("spot") = Surface In BoundingBox{-3.1, -3.1, -0.001, 3.1, 3.1, 0.001};
    Mesh.MeshSizeMax = 6; Mesh.MeshSizeFromCurvature = 6; Mesh.MeshSizeExtendFromBoundary = 0;
    Mesh.ElementOrder = 2; Mesh.OptimizeThreshold = 0.45;
  )");
  const std::string text = fmt::format(R"case(
    length_unit = "mm"
    mesh.file = '{}'
    solver.end_time = "1.5 ns"
    particles = [{{ species = "e-", surfaces = "spot", kinetic_energy = "50 MeV", current = "100 * min(1, t / 0.5e-9)", count = 40000, coupling = "two_way" }}]
  )case",
                                       pipe.string());
  Columns ends = Outcome(as_in_the_case, text, Backend::cuda).table("particles");
  Worst growth;
  growth.note(emittance_near(0.11, ends) / emittance_near(0.015, ends) - 1);
  EXPECT_LT(growth.shown_as("change of the emittance"), 0.1);
  EXPECT_LT(emittance_near(0.11, ends), 0.3e-6);
}

// In ten times the time, the same ball at γ = 10 expands as much in its own frame.
TEST_F(LongSpaceCharge, AFastBallExplodesInItsOwnFrame) {
  Columns ends = Outcome(as_in_the_case, ball_of_charge, Backend::cuda,
                         {"mesh.box={min=[-30, -30, -3], max=[30, 30, 3], cells=[14, 14, 14]}",
                          "boundary=[{type='periodic', surfaces=['zmin', 'zmax']}]", "solver.end_time=5e-9",
                          "particles[0].position_spread[2]=0.3", "particles[0].momentum[2]=5084375",
                          "particles[0].count=200000", "particles[0].weight=31207.5"})
                     .table("particles");
  for (double& z : ends["z_m"]) z = 10 * std::remainder(z - std::sqrt(0.99) * si::c0 * 5e-9, 0.006);
  Worst error;
  error.note((spread_of(ends["x_m"]) + spread_of(ends["y_m"]) + spread_of(ends["z_m"])) / (3 * 4.76e-3) - 1);
  EXPECT_LT(error.shown_as("error of the size"), 0.02);
}

TEST_P(SpaceCharge, DiscsAndSuppliesGoOnAfterACheckpoint) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", R"(
    mesh.box = { min = [0, 0, 0], max = [1, 1, 1], cells = [2, 2, 2] }
    solver = { order = 2, steps = 16, precision = "double" }
    boundary = [{ surfaces = ["xmin", "xmax", "ymin", "ymax"], type = "pmc" }, { surfaces = "zmax", type = "pec", potential = 1e5 }]
    particles = [{ species = "e-", position = [0.5, 0.5, 0.4], position_spread = [0.01, 0.01, 0], kinetic_energy = 1e7, direction = [0.05, 0.02, 1], current = 1e-9, count = 20, radius = 0.3, coupling = "two_way" }]
    monitor = [{ type = "energy" }, { type = "screens", z = [0.4, 0.5] }])");
  run_on(1, {file, folder / "whole", {backend_override(GetParam())}});
  run_on(4, {file, folder / "out", {backend_override(GetParam()), "checkpoint.every_steps=9"}});
  Communicator::world().on_root([&] { fs::remove(checkpoints_in(folder / "out").back()); });
  run_on(3, {file, folder / "out", {backend_override(GetParam())}, true});
  EXPECT_EQ(number_in_summary(folder / "out", "resumed_from_step"), 9);
  EXPECT_NEAR(
      number_in_summary(folder / "out", "injected_J") / number_in_summary(folder / "whole", "injected_J"), 1,
      1e-12);
  if (Communicator::world().is_root()) {
    expect_same_results(folder / "whole", folder / "out", 1e-7,
                        {"supplied_charge_C", "energy_spread_eV", "emittance_x_m", "emittance_y_m"});
  }
}

TEST_P(SpaceCharge, LocalStepsGiveThePlasmaOscillationOfGlobalOnes) {
  const std::string plasma = R"(
    solver = { order = 2, end_time = "3 ns" }
    boundary = [{ surfaces = ["ymin", "ymax", "zmin", "zmax"], type = "pmc" }]
    particles = [{ species = "e-", regions = 1, count = 6000, density = 1e14, velocity = [1e4, 0, 0], coupling = "two_way" }]
    monitor = [{ type = "energy", every = 1 }])";
  const Model mesh = swirled(graded(TestBox{.cells = {4, 1, 1}}, 3), 0.002)();
  const Outcome local(mesh, plasma, GetParam(), {"solver.stepping=local"}, 3),
      global(mesh, plasma, GetParam(), {"solver.stepping=global"});
  EXPECT_LT(1.5 * local.summary("/steps"), global.summary("/steps"));
  EXPECT_NEAR(local.table("energy")["field_J"].back() / global.table("energy")["field_J"].back(), 1, 2e-3);
  EXPECT_LT(local.summary("/gauss_law_error"), 1e-3);
}

// The plane must change neither what arrives there, nor the field.
TEST_P(SpaceCharge, ChargeThatAPlaneEndsDoesNotPileUp) {
  const std::string beam = R"(
    mesh.box = { min = [0, 0, 0], max = [0.01, 0.01, 0.01], cells = [1, 1, 2] }
    solver = { order = 2, end_time = "1 ns" }
    boundary = [{ surfaces = ["xmin", "xmax", "ymin", "ymax"], type = "pmc", particles = "reflect" }]
    particles = [{ species = "e-", surfaces = "zmin", kinetic_energy = "10 keV", current = 1, count = 2000, coupling = "two_way" }])";
  const Outcome whole(as_in_the_case, beam, GetParam()),
      ended(as_in_the_case, beam, GetParam(), {"swim.planes=[{point=[0, 0, 0.004], normal=[0, 0, 1]}]"}, 3);
  EXPECT_NEAR(ended.summary("/energy_balance/final_field_J") / whole.summary("/energy_balance/final_field_J"),
              1, 1e-3);
  EXPECT_EQ(ended.table("particles")["id"].size(), 2000);
  EXPECT_GT(ended.summary("/results/particles/statuses/met_plane"), 1800);
  EXPECT_THAT(ended.table("particles")["z_m"], testing::Each(testing::Lt(0.00401)));
  EXPECT_LT(ended.summary("/gauss_law_error"), 1e-4);
}

TEST_P(SpaceCharge, PointsAndDiscsMayEndOnOnePlane) {
  const Outcome run(as_in_the_case, R"(
    mesh.box = { min = [0, 0, 0], max = [1, 1, 1], cells = [2, 2, 2] }
    solver = { order = 2, end_time = "3 ns" }
    swim.planes = [{ point = [0, 0, 0.3], normal = [0, 0, 1] }]
    particles = [{ name = "points", species = "e-", surfaces = "zmin", kinetic_energy = 3e5, current = 1e-3, count = 500, coupling = "two_way" },
                 { name = "discs", species = "e-", position = [0.5, 0.5, 0], kinetic_energy = 1e7, direction = [0, 0, 1], current = 1e-9, count = 20, radius = 0.3, coupling = "two_way" }])",
                    GetParam(), {}, 2);
  EXPECT_LT(std::abs(run.summary("/energy_balance/remainder_J") / run.summary("/energy_balance/injected_J")),
            1e-4);
}

// A steady, even beam of 30 keV and 4 mm converges to a waist.
TEST_P(SpaceCharge, ABeamThatIsFocusedBelowTheMeshIsReported) {
  constexpr int count = 3000;
  constexpr double momentum = 177651, seconds = 1.46e-9;
  const ScratchFolder folder;
  const auto run = [&](double amperes, double slope) {
    std::string rows = "x_m,y_m,z_m,px_eV,py_eV,pz_eV,weight,time_s\n";
    for (int i = 0; i < count; ++i) {
      const std::complex<double> at = std::polar(std::sqrt(std::fmod(i * 0.7548776662, 1)),
                                                 two_pi * i * 0.569840291),
                                 across = -slope * momentum * at;
      rows += fmt::format("{},{},0,{},{},{},{},{}\n", 4e-3 * at.real(), 4e-3 * at.imag(), across.real(),
                          across.imag(), momentum, amperes * seconds / count / si::elementary_charge,
                          (i + 0.5) / count * seconds);
    }
    return Outcome(as_in_the_case,
                   fmt::format(R"(
      mesh.box = {{ min = [-0.008, -0.008, 0], max = [0.008, 0.008, 0.08], cells = [2, 2, 8] }}
      solver.end_time = {}
      particles = [{{ species = "e-", file = '{}', coupling = "two_way" }}])",
                               seconds, folder.write("beam.csv", rows).string()),
                   GetParam(), {}, 2);
  };
  // Against the envelope equation, the first beam ends 25% too wide.
  const Outcome focused = run(0.86, 0.1), wide = run(0.3, 0.02);
  EXPECT_GT(focused.summary("/results/particles/space_charge_error"), 0.25);
  if (Communicator::world().is_root()) {
    EXPECT_THAT(focused.warnings(), testing::Contains(HasSubstr("use a mesh size of 1.")));
  }
  EXPECT_LT(wide.summary("/results/particles/space_charge_error"), 0.02);
}

/// A steady beam of 30 keV along z, whose cross-section maps the unit square to the plane, in metres.
Outcome steady_beam(const auto& section, double amperes, Backend backend) {
  constexpr int count = 3000;
  constexpr double momentum = 177651, seconds = 0.6e-9;
  std::string rows = "x_m,y_m,z_m,px_eV,py_eV,pz_eV,weight,time_s\n";
  for (int i = 0; i < count; ++i) {
    const std::complex<double> at = section(std::fmod(i * 0.7548776662, 1), std::fmod(i * 0.569840291, 1));
    rows += fmt::format("{},{},0,0,0,{},{},{}\n", at.real(), at.imag(), momentum,
                        amperes * seconds / count / si::elementary_charge, (i + 0.5) / count * seconds);
  }
  const ScratchFolder folder;
  const std::string text = fmt::format(R"(
    mesh.box = {{ min = [-0.012, -0.012, 0], max = [0.012, 0.012, 0.04], cells = [4, 4, 4] }}
    solver = {{ order = 2, end_time = {} }}
    particles = [{{ species = "e-", file = '{}', coupling = "two_way" }}])",
                                       seconds, folder.write("beam.csv", rows).string());
  return {as_in_the_case, text, backend, {}, 2};
}

// All three have about the same rms size, which the mesh resolves.
TEST_P(SpaceCharge, ThinPartsOfAWideBeamAreReported) {
  const auto filled = [](double a, double b) { return std::polar(7e-3 * std::sqrt(a), two_pi * b); };
  const auto hollow = [](double a, double b) { return std::polar(5e-3 + 1e-4 * a, two_pi * b); };
  const auto four = [](double a, double b) {
    return std::polar(5e-3, two_pi * (std::floor(4 * a) + 0.3) / 4) +
           std::polar(1e-4 * std::sqrt(std::fmod(4 * a, 1)), two_pi * b);
  };
  const auto error_of = [&](const auto& section, double amperes) {
    return steady_beam(section, amperes, GetParam()).summary("/results/particles/space_charge_error");
  };
  EXPECT_LT(error_of(filled, 0.5), 0.02);
  EXPECT_GT(error_of(hollow, 0.5), 0.05);
  EXPECT_GT(error_of(four, 0.5), 0.2);
  EXPECT_LT(error_of(four, 1e-4), 0.02);
}

TEST(UnresolvedCharge, IsRefusedWithARemedy) {
  EXPECT_THAT(
      refusal_of(
          as_in_the_case, pencil_beam(100, 0.03),
          {"boundary=[{surfaces='zmax', type='pec', secondary_emission={peak_yield=2, peak_energy=300}}]"}),
      HasSubstr("release no secondaries"));
  EXPECT_THAT(refusal_of(as_in_the_case, ball_of_charge, {"mesh.box.cells=[3, 3, 3]"}),
              HasSubstr("a mesh size of 12 mm"));
  EXPECT_THAT(refusal_of(as_in_the_case, ball_of_charge, {"particles[0].position_spread=[0, 0, 0]"}),
              HasSubstr("no extent"));
  EXPECT_THAT(refusal_of(as_in_the_case, pencil_beam(100, 0.15), {"mesh.box.cells=[3, 3, 2]"}),
              HasSubstr("Along its way"));
  EXPECT_THAT(refusal_of(as_in_the_case, pencil_beam(100, 0.15), {"particles[0].position[0]=0.008"}),
              HasSubstr("too little room"));
  EXPECT_THAT(refusal_of(as_in_the_case, R"(
    mesh.box = { min = [0, 0, 0], max = [0.3, 0.3, 0.3], cells = [2, 2, 2] }
    solver.end_time = "14 ns"
    particles = [{ species = "e-", regions = "box", count = 960, density = 1e15, velocity = [1e4, 0, 0], coupling = "two_way" }])"),
              HasSubstr("Use a count of"));
}

}  // namespace
}  // namespace curlew::test

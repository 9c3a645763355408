// Particles in a mesh against exact answers, on one rank.
#include "support/coupled_cases.hpp"
#include "support/meshes.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

class Coupled : public OnEachBackend {
 protected:
  /// Returns the results' folder.
  fs::path run(const std::string& text, std::vector<std::string> overrides = {},
               const std::string& name = "out") {
    overrides.push_back(backend_override(GetParam()));
    warnings = run_on(1, {folder.write("case.toml", text), folder / name, overrides});
    return folder / name;
  }

  ScratchFolder folder;
  std::vector<std::string> warnings;
};
CURLEW_ON_EACH_BACKEND(Coupled);

TEST_P(Coupled, AnElectronCirclesInAPlaneOfFaces) {
  for (const char* precision : {"solver.precision=double", "solver.precision=single"}) {
    const fs::path out = run(cyclotron_case, {precision});
    fmt::print("{}: off by {:.1e} m, tally by {:.1e}\n", precision, cyclotron_miss(out),
               tallied_length(out / "flux.csv") / cyclotron_path - 1);
    EXPECT_LT(cyclotron_miss(out), 1e-4);
    EXPECT_NEAR(tallied_length(out / "flux.csv") / cyclotron_path, 1, 1e-4);
    EXPECT_TRUE(std::isnan(read_csv(out / "flux.csv")["relative_error"].at(0)));
  }
}

TEST_P(Coupled, FieldsCountAlikeOnCurvedElementsInMediaAndWhenApplied) {
  const auto move = [](const Point& p) { return Point{0.5 * p.x - 0.25, 0.5 * p.y - 0.25, 0.2 * p.z - 0.1}; };
  folder.write("bent.msh", as_msh(swirled(TestBox{.cells = {3, 3, 2}})(), move));
  const std::string bent = "mesh={file='bent.msh'}";
  EXPECT_LT(cyclotron_miss(run(cyclotron_case,
                               {bent, "solver.order=3", "tally[0].grid={x=[-1,0.05,1],y=[-1,1],z=[-1,1]}"})),
            1e-4);
  Columns grid = read_csv(folder / "out/flux.csv");
  // Nine turns and a little more. Two thirds of each lie before x = 0.05 m.
  EXPECT_NEAR(grid["flux_per_m2"].at(1) * grid["volume_m3"].at(1), cyclotron_path - 6 * 0.1 * two_pi, 1e-3);

  EXPECT_LT(cyclotron_miss(run(cyclotron_case, {"material=[{regions='box', permeability=[1, 3, 2]}]",
                                                "initial.H[2]='0.025 / mu0'"})),
            1e-4);
  EXPECT_LT(
      cyclotron_miss(run(cyclotron_case, {"initial.H[2]='0.02 / mu0'",
                                          "applied_field=[{B=[0, 0, '0.02 + 0 * x']}, {B=[0, 0, 0.01]}]"})),
      1e-4);

  run(cyclotron_case, {"swim.planes=[{point=[0, 0, 0], normal=[1, 0, 0]}]"});
  Columns end = read_csv(folder / "out/electron.csv");
  EXPECT_LT(norm(vector_in(end, "", "_m") - Point{0, 0.1, 0}), 1e-7);
}

TEST_P(Coupled, AFastParticleFliesStraightWhereCrossedFieldsCancel) {
  const double beta = std::sqrt(1 - 1.0 / 400);
  Columns end = read_csv(run(fmt::format(R"(
    mesh.box = {{ min = [0, 0, 0], max = [1, 1, 1], cells = [2, 2, 2] }}
    solver = {{ order = 1, precision = "double", end_time = "30 ns" }}
    boundary = [{{ type = "periodic", surfaces = ["xmin", "xmax"] }}, {{ type = "pmc", surfaces = ["zmin", "zmax"] }}]
    initial = {{ E = [0, {}, 0], H = [0, 0, "1 / mu0"] }}
    particles = [{{ species = "e-", position = [0.1, 0.3, 0.4], momentum = [{}, 0, 0] }}])",
                                         beta * si::c0, 20 * beta * electron_mass_ev)) /
                         "particles.csv");
  const double miss =
      norm(vector_in(end, "", "_m") - Point{std::fmod(0.1 + beta * si::c0 * 30e-9, 1), 0.3, 0.4});
  fmt::print("off by {:.1e} m after 9 m\n", miss);
  EXPECT_LT(miss, 1e-8);
}

namespace pillbox {

constexpr double radius = 0.1, length = 0.1, zero_of_j0 = 2.404825557695773, j1_there = 0.5191474972894669;
constexpr double omega = zero_of_j0 / radius * si::c0;

std::string mesh() {
  return fmt::format("mesh.file = '{}'\n", (source_folder() / "meshes/pillbox.msh").string());
}

double transit_factor(double speed) {
  return std::sin(omega * length / speed / 2) / (omega * length / speed / 2);
}

/// TM010 with 1 MV/m on the axis, by the series of J0.
std::string ringing() {
  std::string series = "1";
  for (int k = 9; k > 0; --k) {
    series = fmt::format("(1 - {} * (x^2 + y^2) * {})", std::pow(zero_of_j0 / radius / 2 / k, 2), series);
  }
  return fmt::format("initial.E = [0, 0, '1e6 * {}']\n", series);
}

}  // namespace pillbox

TEST_P(Coupled, AnElectronGainsWhatTheTransitTimeFactorSaysInTheLiveFieldAndTheSavedMode) {
  using namespace pillbox;
  constexpr double momentum = 1e7;
  const double speed = si::c0 * momentum / std::hypot(momentum, electron_mass_ev);
  std::string rows = "x_m,y_m,z_m,px_eV,py_eV,pz_eV,time_s\n";
  for (int phase = 0; phase < 6; ++phase) rows += fmt::format("0,0,0,0,0,{},{}\n", momentum, phase / omega);
  folder.write("phases.csv", rows);
  const std::string electrons = "particles = [{ species = 'e-', file = 'phases.csv' }]\n";
  const auto expect_gains = [&](const fs::path& out, double shift, double scale) {
    Columns ends = read_csv(out / "particles.csv");
    const double most = scale * 1e6 * length * transit_factor(speed);
    Worst worst;
    for (int phase = 0; phase < 6; ++phase) {
      const double gain = std::hypot(norm(vector_in(ends, "p", "_eV", phase)), electron_mass_ev) -
                          std::hypot(momentum, electron_mass_ev);
      worst.note(gain / most + std::cos(phase + shift + omega * length / speed / 2));
      EXPECT_NEAR(ends["z_m"].at(phase), length, 1e-9);
    }
    EXPECT_LT(worst.shown_as(out.filename().string() + ": error of the gains"), 1e-3);
  };

  const std::string solver = fmt::format("solver = {{ order = 4, end_time = {} }}\n", 1.5 * two_pi / omega);
  expect_gains(run(mesh() + solver + ringing() + electrons +
                       fmt::format("monitor = [{{ type = 'spectrum', frequencies = [{}] }}]", omega / two_pi),
                   {}, "live"),
               0, 1);
  const std::string swim =
      electrons + "solver.precision = 'double'\nswim = { inside = { z = [0, 0.1] }, tolerance = 1e-7 }\n";
  expect_gains(run(swim + "applied_field = [{ mode = 'live/spectrum.pvd' }]", {}, "saved"), 0, 1);
  expect_gains(run(swim + "applied_field = [{ mode = 'live/spectrum.pvd', amplitude = '2 MV/m', at = [0, 0, "
                          "0.05], phase = 1 }]",
                   {}, "scaled"),
               1, 2);
  expect_gains(run(mesh() + solver + electrons + "applied_field = [{ mode = 'live/spectrum.pvd' }]",
                   {"solver.order=1"}, "applied"),
               0, 1);
}

TEST_P(Coupled, ABunchLeavesWhatTheLossFactorSays) {
  using namespace pillbox;
  constexpr double sigma = 0.3e-9, coulombs = 1e-9;
  const fs::path out = run(mesh() + fmt::format(R"(solver = {{ order = 3, end_time = "3.6 ns" }}
    monitor = [{{ type = "energy", every = "1 ns" }}]
    [[particles]]
    species = "e-"
    position = [0, 0, 0]
    kinetic_energy = "1 GeV"
    direction = [0, 0, 1]
    count = 3000
    current = '{} * exp(-((t - 1.6e-9) / {})^2 / 2)'
    coupling = "two_way")",
                                                coulombs / (sigma * std::sqrt(two_pi)), sigma));
  const double loss_factor =
      length * std::pow(transit_factor(si::c0) / (radius * j1_there), 2) / (two_pi * si::eps0);
  const double ratio = read_csv(out / "energy.csv")["field_J"].back() /
                       (loss_factor * coulombs * coulombs * std::exp(-std::pow(omega * sigma, 2)));
  fmt::print("energy over exact {:.4f}, Gauss {:.1e}\n", ratio, number_in_summary(out, "gauss_law_error"));
  EXPECT_NEAR(ratio, 1, 0.03);
  EXPECT_LT(number_in_summary(out, "gauss_law_error"), 1e-4);
  EXPECT_NEAR(number_in_summary(out, "charge_C") / coulombs, -1, 1e-6);
  EXPECT_THAT(content_of(out / "summary.json"), HasSubstr(R"("name": "exit")"));
}

TEST_P(Coupled, AColdPlasmaRingsAndKeepsItsEnergy) {
  const std::string text = R"(
    mesh.box = { min = [0, 0, 0], max = [0.3, 0.3, 0.3], cells = [2, 2, 2] }
    solver = { order = 2, end_time = "14 ns" }
    boundary = [{ surfaces = ["ymin", "ymax", "zmin", "zmax"], type = "pmc" }]
    particles = [{ species = "e-", regions = ["box"], count = 50000, density = 1e15, velocity = [1e4, 0, 0], coupling = "two_way" }]
    monitor = [{ type = "energy" }, { type = "probe", position = [0.13, 0.17, 0.11] }])";
  // The second is so dense that it sets the time step.
  for (const double factor : {1.0, 10.0}) {
    const fs::path out = run(text, {fmt::format("particles[0].density={}", 1e15 * factor * factor),
                                    fmt::format("solver.end_time={}", 14e-9 / factor)});
    Columns probe = read_csv(out / "probe.csv");
    std::vector<double> zeros;
    const std::vector<double>& e = probe["Ex_V_per_m"];
    for (std::size_t i = 2; i < e.size(); ++i) {
      if (e[i - 1] * e[i] < 0) {
        zeros.push_back(std::lerp(probe["time_s"][i - 1], probe["time_s"][i], e[i - 1] / (e[i - 1] - e[i])));
      }
    }
    ASSERT_GE(zeros.size(), 7U);
    const double ratio = 3 / (zeros[6] - zeros[0]) / (283.93e6 * factor);
    Columns energy = read_csv(out / "energy.csv");
    Worst worst;
    for (std::size_t i = 0; i < energy["time_s"].size(); ++i) {
      worst.note((energy["field_J"][i] + energy["kinetic_J"][i]) / energy["kinetic_J"][0] - 1);
    }
    fmt::print("frequency over exact {:.4f}, energy off by {:.1e}, Gauss {:.1e}\n", ratio, worst.value(),
               number_in_summary(out, "gauss_law_error"));
    EXPECT_NEAR(ratio, 1, 0.01);
    EXPECT_LT(worst.value(), 0.03);
    EXPECT_LT(number_in_summary(out, "gauss_law_error"), 1e-6);
  }
}

namespace streams {

// The fastest wave has k v = √3/2 of each stream's plasma frequency, and grows at half of that.
constexpr double speed = 0.2 * si::c0, wave_number = two_pi / 0.3;
const double omega = wave_number * speed / std::sqrt(0.75);
const double density = omega * omega * si::eps0 * electron_mass_ev / std::pow(1 - 0.04, 1.5) /
                       (si::elementary_charge * si::c0 * si::c0);

/// Returns the rate at which the field's energy grows between 6 and 10 times 1/ω, over the exact one.
double growth_of(const std::string& particles, Backend backend, const ScratchFolder& folder) {
  const fs::path file = folder.write("case.toml", fmt::format(R"(
    mesh.box = {{ min = [0, 0, 0], max = [0.3, 0.05, 0.05], cells = [6, 1, 1] }}
    solver = {{ order = 2, end_time = {} }}
    boundary = [{{ type = "periodic", surfaces = ["xmin", "xmax"] }}, {{ type = "pmc", surfaces = ["ymin", "ymax", "zmin", "zmax"], particles = "reflect" }}]
    particles = [{}]
    monitor = [{{ type = "energy", every = {} }}])",
                                                              10 / omega, particles, 2 / omega));
  run_on(1, {file, folder / "out", {backend_override(backend)}});
  Columns energy = read_csv(folder / "out/energy.csv");
  const double ratio = std::log(energy["field_J"].at(5) / energy["field_J"].at(3)) /
                       (energy["time_s"][5] - energy["time_s"][3]) / omega;
  fmt::print("rate over exact {:.3f}, Gauss {:.1e}\n", ratio,
             number_in_summary(folder / "out", "gauss_law_error"));
  EXPECT_LT(number_in_summary(folder / "out", "gauss_law_error"), 1e-5);
  return ratio;
}

}  // namespace streams

TEST_P(Coupled, TwoStreamsOnALatticeGrowAtTheTextbookRate) {
  using namespace streams;
  constexpr int along = 96, across = 6, each = along * across * across;
  std::string rows = "x_m,y_m,z_m,px_eV,py_eV,pz_eV,weight\n";
  for (int i = 0; i < 2 * each; ++i) {
    const int line = i / along % (across * across);
    const int row = line / across;
    const double x = 0.3 * (i % along + (line + 0.5) / (across * across)) / along;
    const double beta = (i < each ? 0.2 : -0.2) * (1 + 2e-3 * std::sin(wave_number * x));
    rows += fmt::format("{},{},{},{},0,0,{}\n", x, 0.05 * (line % across + 0.4) / across,
                        0.05 * (row + 0.6) / across, electron_mass_ev * beta / std::sqrt(1 - beta * beta),
                        density * 0.3 * 0.05 * 0.05 / each);
  }
  folder.write("streams.csv", rows);
  EXPECT_NEAR(growth_of("{ species = 'e-', file = 'streams.csv', coupling = 'two_way' }", GetParam(), folder),
              1, 0.1);
}

using LongCoupled = OnGpu;

TEST_F(LongCoupled, TwoStreamsThatFillTheBoxGrowAtTheTextbookRate) {
  using namespace streams;
  const auto stream = [&](const char* name, double sign) {
    return fmt::format(
        "{{ name = '{}', species = 'e-', regions = 'box', count = 500000, density = {}, coupling = "
        "'two_way', velocity = ['{} * (1 + 2e-3 * sin({} * x))', 0, 0] }}",
        name, density, sign * speed, wave_number);
  };
  EXPECT_NEAR(growth_of(stream("left", -1) + ", " + stream("right", 1), Backend::cuda, ScratchFolder()), 1,
              0.1);
}

TEST_P(Coupled, GaussLawHoldsToRoundOffAtEveryOrderOnCurvedElements) {
  folder.write("bent.msh", as_msh(swirled(TestBox{.cells = {2, 2, 2}})(), std::identity()));
  const std::string text = R"(mesh.file = "bent.msh"
    solver = { steps = 12, precision = "double" }
    material = [{ regions = 1, permittivity = [1, 2, 1.5] }]
    boundary = [{ type = "periodic", surfaces = ["xmin", "xmax"] }, { type = "pmc", surfaces = ["ymin", "zmin"], particles = "reflect" }, { type = "pmc", surfaces = "ymax" }]
    particles = [{ species = "e-", regions = 1, count = 300, density = 1e12, temperature = "50 keV", kinetic_energy = "300 keV", direction = [1, 1, 0], coupling = "two_way" }])";
  for (int order = 1; order <= 8; ++order) {
    const fs::path out = run(
        text, {fmt::format("solver.order={}", order), order % 2 == 0 ? "solver.pipeline=split" : "seed=1"});
    EXPECT_LT(number_in_summary(out, "gauss_law_error"), 1e-10) << order;
    EXPECT_GT(number_in_summary(out, "gauss_law_error"), 0) << order;
  }
}

TEST_P(Coupled, AHotSurfaceEmitsItsCurrentAndTheOppositeOneCollectsIt) {
  const fs::path out = run(R"(
    mesh.box = { min = [0, 0, 0], max = [1, 1, 0.1], cells = [3, 3, 1] }
    solver = { order = 1, end_time = "10 ns" }
    boundary = [{ type = "pec", surfaces = ["xmin", "xmax", "ymin", "ymax"], particles = "reflect" }]
    applied_field = [{ E = [0, 0, -1e6] }]
    particles = [{ species = "e-", surfaces = "zmin", count = 4000, current = "t < 5e-9 ? 2 * t / 5e-9 : 0", temperature = "100 eV" }]
    tally = [{ particles = "particles", grid = { x = [0, 0.25, 1], y = [0, 1], z = [0, 0.1] }, energy_bins = [0, "25 keV", "1 MeV"] }])");
  Columns hits = read_csv(out / "particles_hits.csv");
  ASSERT_EQ(hits["id"].size(), 4000U);
  const auto mean = [&](const std::string& name) {
    return std::reduce(hits[name].begin(), hits[name].end()) / 4000;
  };
  EXPECT_EQ(mean("surface"), 6);
  EXPECT_NEAR(mean("x_m"), 0.5, 0.005);
  EXPECT_NEAR(mean("kinetic_energy_eV"), 1e5 + 2 * 100, 8);
  EXPECT_NEAR(number_in_summary(out, "charge_C"), -5e-9, 1e-12);
  EXPECT_NEAR(hits["time_s"][1000] - hits["time_s"][3999], -2.5e-9, 0.1e-9);

  Columns spectrum = read_csv(out / "flux_spectrum.csv");
  EXPECT_NEAR(spectrum["flux_per_m2"].at(2) / (spectrum["flux_per_m2"][2] + spectrum["flux_per_m2"][3]), 0.25,
              0.01);
  // A quarter of them cross the first cell. Batches know an error to about 13%, and the starts are quieter
  // than chance.
  EXPECT_THAT(read_csv(out / "flux.csv")["relative_error"].at(0),
              testing::AllOf(testing::Gt(0), testing::Lt(1.4 * std::sqrt(3.0 / 4000))));
}

TEST_P(Coupled, FacesAndWallsNeitherHeatNorCoolASlowParticle) {
  const std::string box = R"(mesh.box = { min = [0, 0, 0], max = [1, 1, 1], cells = [2, 2, 2] }
    solver = { order = 1, end_time = "100 ns" }
    boundary = [{ type = "pec", surfaces = "zmin", particles = "reflect" }]
    particles = [{ species = "e-", position = [0.3, 0.2, 0], momentum = [0, 0, 0] }])";
  const auto end_of = [&](const std::vector<std::string>& overrides) {
    Columns end = read_csv(run(box, overrides) / "particles.csv");
    return std::pair(end["z_m"].at(0), kinetic_energy(vector_in(end, "p", "_eV"), electron_mass_ev));
  };
  const auto [height, pressed] = end_of({"applied_field=[{E=[0, 0, 1e6]}]"});
  EXPECT_NEAR(pressed + 1e6 * height, 0, 0.1);
  const auto [z, trapped] =
      end_of({"applied_field=[{E=[0, 0, '1e9 * (z - 0.5)']}]", "particles[0].position[2]=0.5001"});
  // After 400 crossings, its amplitude is within the tolerance of one step.
  EXPECT_NEAR(std::sqrt(2 * trapped / 1e9 + (z - 0.5) * (z - 0.5)), 1e-4, 1e-6);
}

TEST_P(Coupled, BadInputIsRefusedWithARemedy) {
  const std::string cloud = "particles=[{species='e-', count=9, ";
  for (const auto& [key, message] : std::vector<std::pair<std::string, std::string>>{
           {cloud + "regions='boxx', density=1, name='electron'}]", "box"},
           {cloud + "regions='box', density='x', name='electron'}]", "not negative"},
           {cloud + "regions='box', density=1, velocity=['1e10*x', 0, 0], name='electron'}]",
            "that of light"},
           {cloud + "surfaces='xmin', name='electron'}]", "current"},
           {cloud + "surfaces='xmin', current='t > 1', name='electron'}]", "0 throughout"},
           {cloud + "surfaces='xmin', current=1, velocity=[-1, 0, 0], name='electron'}]", "Turn it round"},
           {cloud + "regions='box', density='1e22 cm^-3', coupling='two_way', name='electron'}]",
            "are dense"},
           {"particles[0].temperature=300", "needs its unit"},
           {"swim.end_time=1", "[solver] says"},
           {"applied_field=[{mode='case.toml'}]", "spectrum"},
           {"monitor=[{type='energy', name='electron'}]", "would collide"}}) {
    const std::string own = key;
    EXPECT_THAT(input_error_of([&] { run(cyclotron_case, {own}); }), HasSubstr(message)) << key;
  }
  for (const char* key : {"particles[0].position=[1, 0, 0]", "swim.inside.radius=0.09"}) {
    run(cyclotron_case, {key, "solver.steps=2"});
    EXPECT_THAT(warnings, testing::Contains(HasSubstr("started outside")));
  }
}

}  // namespace
}  // namespace curlew::test

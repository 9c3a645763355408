// Saved modes of parts of a model, and particles in a mesh at the edges of applied fields.
#include "support/coupled_cases.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

class AppliedEdges : public OnEachBackend {
 protected:
  /// Returns the results' folder.
  fs::path run(const std::string& text, std::vector<std::string> overrides = {},
               const std::string& name = "out") {
    overrides.push_back(backend_override(GetParam()));
    run_on(1, {folder.write("case.toml", text), folder / name, overrides});
    return folder / name;
  }

  /// Saves TM110 of the box with x and y within ±0.1 m and z within ±0.04 m, from its eighth above 0.
  fs::path save_an_eighth(bool symmetry, const std::vector<std::string>& overrides = {}) {
    return run(fmt::format(R"toml(
      mesh.box = {{ min = [0, 0, 0], max = [0.1, 0.1, 0.04], cells = [2, 2, 1] }}
      solver = {{ order = 3, end_time = "160 ns" }}
      boundary = [{{ type = "pmc", surfaces = ["xmin", "ymin"], symmetry = {0} }},
                  {{ type = "pec", surfaces = "zmin", symmetry = {0} }}]
      initial.E = [0, 0, "cos(5 * pi * x) * cos(5 * pi * y)"]
      monitor = [{{ type = "resonances", name = "modes", band = ["0.8 GHz", "1.3 GHz"], save_fields = true, beam_axis = [[0, 0, -0.04], [0, 0, 0.04]] }}])toml",
                           symmetry),
               overrides, "cavity");
  }

  /// Fast electrons along z, which pass z = 0 at the time 0.
  std::string beam_at(const std::vector<Point>& places) {
    std::string rows = "x_m,y_m,z_m,px_eV,py_eV,pz_eV,time_s\n";
    for (const Point& at : places) rows += fmt::format("{},{},-0.1,0,0,1e9,0\n", at.x, at.y);
    folder.write("beam.csv", rows);
    return fmt::format(R"(solver.precision = "double"
      applied_field = [{{ mode = "cavity/modes.pvd", {}, phase = {} }}]
      particles = [{{ species = "e-", file = "beam.csv" }}]
      swim = {{ inside.z = [-0.1, 0.1], tolerance = 1e-8 }})",
                       size, -wave_number * 0.1);
  }

  static constexpr double wave_number = 5 * std::numbers::pi * std::numbers::sqrt2;

  std::string size = "stored_energy = 1e-3";  // of the mode
  ScratchFolder folder;
};
CURLEW_ON_EACH_BACKEND(AppliedEdges);

TEST_P(AppliedEdges, AModeOfAnEighthIsThatOfTheWholeModel) {
  const double peak = std::sqrt(8 / (si::eps0 * 0.2 * 0.2 * 0.08));  // at 1 J
  const double volts = peak * 2 * std::sin(wave_number * 0.04) / wave_number;
  Columns figures = read_csv(save_an_eighth(true) / "modes.csv");
  EXPECT_NEAR(figures["voltage_V"].at(0) / volts, 1, 2e-3);
  EXPECT_NEAR(figures["peak_surface_E_V_per_m"].at(0) / peak, 1, 1e-2);

  const std::vector<Point> places{{0, 0, 0},        {0.03, 0.02, 0},   {-0.03, 0.02, 0},
                                  {0.03, -0.02, 0}, {-0.03, -0.02, 0}, {0, -0.06, 0}};
  Worst in_gain, in_kick;
  for (const double phase : {0.0, 1.0}) {
    Columns ends =
        read_csv(run(beam_at(places), {fmt::format("applied_field[0].phase={}", phase - wave_number * 0.1)}) /
                 "particles.csv");
    for (std::size_t i = 0; i < places.size(); ++i) {
      const Point gain = 1 / (std::sqrt(1e-3) * volts) * (vector_in(ends, "p", "_eV", i) - Point{0, 0, 1e9});
      const double x = 5 * std::numbers::pi * places[i].x, y = 5 * std::numbers::pi * places[i].y;
      in_gain.note(gain.z + std::cos(phase) * std::cos(x) * std::cos(y));
      // By the theorem of Panofsky and Wenzel.
      in_kick.note(gain.x + std::sin(phase) * std::sin(x) * std::cos(y) / std::numbers::sqrt2);
      in_kick.note(gain.y + std::sin(phase) * std::cos(x) * std::sin(y) / std::numbers::sqrt2);
    }
  }
  EXPECT_LT(in_gain.shown_as("gain"), 2e-3);
  EXPECT_LT(in_kick.shown_as("kick"), 2e-3);

  EXPECT_THAT(input_error_of([&] {
                run(beam_at({{0, 0, 0}, {-0.12, 0, 0}}));
              }),
              HasSubstr("misses this mode"));
  EXPECT_THAT(input_error_of([&] {
                run(beam_at({{0, 0, 0}}), {"applied_field[0].offset=[5, 0, 0]"});
              }),
              HasSubstr("every particle misses"));
}

TEST_P(AppliedEdges, ABeamBeyondTheCutOfAModeIsRefused) {
  const std::vector<std::string> spectrum{
      "monitor=[{type='spectrum', name='modes', frequencies=['1.06 GHz']}]", "solver.end_time='10 ns'"};
  size = "amplitude = 5e5";
  save_an_eighth(true, spectrum);
  EXPECT_NO_THROW(run(beam_at({{-0.03, -0.02, 0}})));
  save_an_eighth(false, spectrum);
  EXPECT_NO_THROW(run(beam_at({{0, 0, 0}, {0.03, 0.02, 0}})));
  for (const Point& place : {Point{-0.001, 0.02, 0}, Point{-0.03, -0.02, 0}}) {
    EXPECT_THAT(input_error_of([&] { run(beam_at({{0.03, 0.02, 0}, place})); }), HasSubstr("beyond a cut"));
  }
  const std::string slanted = "particles=[{species='e-', position=[0.01, 0.02, 0], momentum=[-5e8, 0, 1e9]}]";
  EXPECT_THAT(input_error_of([&] { run(beam_at({}), {slanted}); }), HasSubstr("beyond a cut"));
  EXPECT_NO_THROW(run(beam_at({}), {slanted, "swim.inside.x=[0, 1]"}));
  const std::string whole = R"(mesh.box = { min = [-0.1, -0.1, 0], max = [0.1, 0.1, 0.04], cells = [2, 2, 1] }
      solver = { order = 1, end_time = "1 ns" }
      applied_field = [{ mode = "cavity/modes.pvd", amplitude = 5e5 }])";
  for (const char* end :
       {"solver.end_time='1 ns'", "solver.end_time='50 ns'"}) {  // met at the end, and in mid-run
    EXPECT_THAT(input_error_of([&] { run(whole, {slanted, end}); }), HasSubstr("beyond a cut"));
  }
  EXPECT_THAT(input_error_of([&] {
                run(whole, {slanted, "applied_field[0].offset=[5, 0, 0]"});
              }),
              HasSubstr("misses this mode"));
}

TEST_P(AppliedEdges, OnlyAHaloMayPassBeyondTheWallOfAMode) {
  run(R"toml(mesh.box = { min = [0, 0, 0], max = [0.1, 0.1, 0.04], cells = [2, 2, 1] }
      solver = { order = 1, end_time = "2 ns" }
      initial.E = [0, 0, "sin(10 * pi * x) * sin(10 * pi * y)"]
      monitor = [{ type = "spectrum", name = "modes", frequencies = ["2.1 GHz"] }])toml",
      {}, "cavity");
  const std::string mode = "applied_field = [{ mode = 'cavity/modes.pvd', amplitude = 1e3 }]\n";
  const std::string mesh =
      R"(mesh.box = { min = [-0.3, -0.3, -0.2], max = [0.4, 0.4, 0.2], cells = [1, 1, 2] }
      solver = { order = 1, end_time = "1 ns" }
      )";
  const std::string electrons = "particles = [{ species = 'e-', momentum = [0, 0, 1e8], {} }]";
  const std::string ions =
      "clusters = [{ velocity = [0, 0, 2e7], sites = [{ name = 'a', mass = '1 u', charge = 1, position = [0, "
      "0, 0] }], {} }]";
  for (const std::string& start : {"swim.max_path = 0.3\n" + electrons, mesh + electrons,
                                   "swim = { end_time = '10 ns', time_step = '1 ns' }\n" + ions}) {
    const auto run_at = [&](double x, double spread) {
      std::string text = mode + start;
      run(text.replace(
          text.find("{}"), 2,
          fmt::format("count = 200, position = [{}, 0.05, -0.1], position_spread = [{}, 0.01, 0]", x,
                      spread)));
    };
    EXPECT_NO_THROW(run_at(0.05, 0.025)) << start;
    EXPECT_THAT(
        input_error_of([&] { run_at(0, 0.01); }),
        testing::AllOf(HasSubstr("beyond a flat wall"), HasSubstr("from (0, 0, 0) to (0.1, 0.1, 0.04) m")))
        << start;
    EXPECT_THAT(input_error_of([&] { run_at(0.3, 0.01); }), HasSubstr("every particle misses")) << start;
  }
}

TEST_P(AppliedEdges, AnIonFeelsThinFieldsWhateverItsStep) {
  std::string rows = "x_m,y_m,z_m,Ex_V_per_m,Ey_V_per_m,Ez_V_per_m\n";
  for (int i = 0; i < 8; ++i) {
    rows += fmt::format("{},{},{},1000,0,0\n", 2 * (i & 1) - 1, (i & 2) - 1, 0.724 + 2e-3 * (i >> 2));
  }
  folder.write("map.csv", rows);
  const double kick = si::elementary_charge / (100 * 1.66053906660e-27) * 1000 * 2e-3 / 1e5;
  for (const auto& [field, tolerance] : {std::pair{"file = 'map.csv'", 1e-4},
                                         {"E = ['abs(z - 0.725) < 1e-3 ? 1000 : 0', 0, 0]", 1e-4},
                                         {"E = ['abs(t - 7.25e-6) < 1e-8 ? 1000 : 0', 0, 0]", 1e-4},
                                         {"E = ['1000 * exp(-pi * ((z - 0.725) / 2e-3)^2)', 0, 0]", 1e-2}}) {
    for (const char* stepping : {"tolerance = '1 um'", "time_step = '0.1 us'"}) {
      Columns end = read_csv(run(fmt::format(R"(applied_field = [{{ {} }}]
          clusters = [{{ count = 1, velocity = [0, 0, 1e5], sites = [{{ name = "a", mass = "100 u", charge = 1, position = [0, 0, 0] }}] }}]
          swim = {{ end_time = "30 us", {} }})",
                                             field, stepping)) /
                             "clusters.csv");
      fmt::print("{:.2g}\n", end["vx_m_per_s"].at(0) / kick - 1);
      EXPECT_NEAR(end["vx_m_per_s"].at(0) / kick, 1, tolerance) << field << stepping;
    }
  }
}

TEST_P(AppliedEdges, ARigidDipoleGainsItsEnergyAtTheEdgeOfAField) {
  const double gain = si::elementary_charge * 1e-10 * 1e8 / (20 * 1.66053906660e-27);  // in J/kg
  for (const char* precision : {"single", "double"}) {
    Columns end = read_csv(run(R"(applied_field = [{ E = [0, 0, "z > 7.3e-9 ? 1e8 : 0"] }]
        swim = { end_time = "10 ps", time_step = "0.5 ps" }
        [[clusters]]
        count = 1
        velocity = [0, 0, 1e3]
        sites = [{ name = "a", mass = "10 u", charge = -1, position = [0, 0, 0] },
                 { name = "b", mass = "10 u", charge = 1, position = [0, 0, 1e-10] }]
        constraints = [["a", "b"]])",
                               {fmt::format("solver.precision={}", precision)}) /
                           "clusters.csv");
    EXPECT_NEAR((std::pow(end["vz_m_per_s"].at(0), 2) - 1e6) / (2 * gain), 1, 1e-3) << precision;
  }
}

TEST_P(AppliedEdges, MirrorsMustMakeAFiniteModel) {
  const std::string cavity = R"(mesh.box = { min = [0, 0, 0], max = [1, 1, 1], cells = [1, 1, 1] }
      solver = { order = 1, end_time = "100 ns" }
      initial.E = [0, 0, 1]
      boundary = [{ type = "pec", surfaces = ["zmin", "zmax"], symmetry = true }]
      monitor = [{ type = "resonances", band = ["0.1 GHz", "0.3 GHz"], save_fields = true }])";
  EXPECT_THAT(input_error_of([&] { run(cavity); }), HasSubstr("endless model"));
  const std::string pillbox =
      fmt::format("mesh={{file='{}'}}", (source_folder() / "meshes/pillbox.msh").string());
  EXPECT_THAT(input_error_of([&] {
                run(cavity, {pillbox, "boundary[0].surfaces='side'"});
              }),
              HasSubstr("must be flat"));
}

const std::string empty_box = R"(mesh.box = { min = [0, 0, 0], max = [1, 1, 1], cells = [2, 2, 2] }
    solver = { order = 1, end_time = "10 ns" }
    particles = [{ species = "e-", position = [0.3, 0.2, 0.01], momentum = [0, 0, 1e9] }]
    )";

TEST_P(AppliedEdges, AJumpOnAFaceKeepsATrappedParticlesEnergy) {
  for (const char* precision : {"single", "double"}) {
    for (const char* field : {"z > 0.5 ? 1e6 : -1e6", "1e6 * sign(z - 0.5)"}) {
      Columns end =
          read_csv(run(empty_box, {fmt::format("applied_field=[{{E=[0, 0, '{}']}}]", field),
                                   "solver.end_time='100 ns'", fmt::format("solver.precision={}", precision),
                                   "particles[0].position[2]=0.5001", "particles[0].momentum=[0, 0, 0]"}) /
                   "particles.csv");
      const double energy = kinetic_energy(vector_in(end, "p", "_eV"), electron_mass_ev) +
                            1e6 * std::abs(end["z_m"].at(0) - 0.5);
      fmt::print("{:.6f} eV\n", energy);
      EXPECT_NEAR(end["time_s"].at(0), 1e-7, 1e-15);
      EXPECT_NEAR(energy, 100, 0.1) << precision << field;
    }
  }
}

TEST_P(AppliedEdges, ASwimKeepsItsEnergyThroughThousandsOfJumps) {
  Columns end = read_csv(run(R"(swim.end_time = "10 ns"
      applied_field = [{ E = [0, 0, "z > 0.5 ? 1e8 : -1e8"] }]
      particles = [{ species = "e-", position = [0.3, 0.2, 0.500001], momentum = [0, 0, 0] }])") /
                         "particles.csv");
  EXPECT_NEAR(end["time_s"].at(0), 1e-8, 1e-15);
  EXPECT_NEAR(
      kinetic_energy(vector_in(end, "p", "_eV"), electron_mass_ev) + 1e8 * std::abs(end["z_m"].at(0) - 0.5),
      100, 0.2);
}

TEST_P(AppliedEdges, AParticleInAMeshFeelsThinMagnetsAndMeetsAPlaneOnAFace) {
  std::string rows = "x_m,y_m,z_m,Bx_T,By_T,Bz_T\n";
  for (int i = 0; i < 8; ++i) {
    rows += fmt::format("{},{},{},0,1,0\n", i & 1, i >> 1 & 1, 0.2 + 1e-3 * (i >> 2));
  }
  folder.write("map.csv", rows);
  for (const char* field : {"file = 'map.csv'", "B = [0, 'abs(z - 0.2) < 5e-4', 0]",
                            "B = [0, 'exp(-pi * ((z - 0.2) / 1e-3)^2)', 0]"}) {
    Columns ends = read_csv(run(empty_box + fmt::format("applied_field = [{{{}}}]", field),
                                {"swim.planes=[{point=[0, 0, 0.5], normal=[0, 0, 1]}]",
                                 "particles[0].count=200", "particles[0].position_spread=[0.03, 0.03, 0]"}) /
                            "particles.csv");
    Worst kick, height;
    for (const double px : ends["px_eV"]) kick.note(px / (1e-3 * si::c0) - 1);
    for (const double z : ends["z_m"]) height.note(z - 0.5);
    EXPECT_LT(kick.shown_as(field), 1e-2);
    EXPECT_LT(height.value(), 1e-6);
  }
}

}  // namespace
}  // namespace curlew::test

// Whole runs with curved meshes, media and sources.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/environment.hpp"
#include "support/rig.hpp"
#include "support/runs.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

Point unmoved(const Point& at) { return at; }

/// The last row of a probe, with H times Z0.
std::vector<double> last_fields(const fs::path& file) {
  std::vector<double> values;
  for (const auto& [name, column] : read_csv(file)) {
    if (name != "time_s") values.push_back(column.back() * (name.starts_with('H') ? si::z0 : 1));
  }
  return values;
}

using RealCases = OnEachBackend;
CURLEW_ON_EACH_BACKEND(RealCases);

TEST_P(RealCases, TheTeflonCanHasItsThreeModes) {
  if (!public_data()) GTEST_SKIP() << "CURLEW_TEST_DATA is not set";
  const ScratchFolder folder;
  const fs::path file = folder.write("can.toml", R"(
    length_unit = "cm"
    solver = { order = 4, end_time = "15 ns" }
    material = [{ regions = "cylinder", permittivity = 2.08, conductivity = "1.344e-4 S/m" }]
    source = [{ type = "dipole", position = [0.7, 0.4, 1.9], direction = [1, 0.5, 1], band = ["2.5 GHz", "3.8 GHz"] }]
    monitor = [{ type = "resonances" }])");
  const std::string mesh = "mesh.file='" + (*public_data() / "meshes/palace_cylinder_tet.msh").string() + "'";
  EXPECT_THAT(run_on(2, {file, folder / "out", {mesh, backend_override(GetParam())}}), testing::IsEmpty());

  Columns modes = read_csv(folder / "out/resonances.csv");
  const double across = 1 / 0.0274;
  const double along = std::numbers::pi / 0.0548;
  const std::array wave_numbers{2.404825557696 * across, std::hypot(1.841183781341 * across, along),
                                std::hypot(2.404825557696 * across, along)};
  ASSERT_EQ(modes["Q"].size(), wave_numbers.size());
  for (std::size_t i = 0; i < wave_numbers.size(); ++i) {
    const double omega = wave_numbers[i] * si::c0 / std::sqrt(2.08);
    const double frequency_error = two_pi * modes["frequency_Hz"][i] / omega - 1;
    const double q_error = modes["Q"][i] / (omega * 2.08 * si::eps0 / 1.344e-4) - 1;
    if (Communicator::world().is_root()) {
      fmt::print("errors: {:.1e} in frequency, {:.1e} in Q\n", frequency_error, q_error);
    }
    EXPECT_NEAR(frequency_error, 0, 2e-4);
    EXPECT_NEAR(q_error, 0, 0.02);
  }
}

TEST_P(RealCases, GiveTheSameSiResultsInAnyUnitAndPlace) {
  const ScratchFolder folder;
  const Mesh mesh = swirled(
      TestBox{.cells = {2, 2, 2}, .region = [](const Point& at) { return at.x < 0.5 ? 1 : 2; }}, 0.03)();
  // A cube of 10 cm, with a dipole on the vertex in its middle.
  const auto results = [&](const char* unit, double per_metre, double shift, int ranks) {
    const auto move = [&](const Point& at) { return per_metre * (0.1 * at + Point{shift, -shift, shift}); };
    const auto place = [&](const Point& at) {
      return fmt::format("[{}, {}, {}]", move(at).x, move(at).y, move(at).z);
    };
    folder.write("box.msh", as_msh(mesh, move));
    const fs::path file =
        folder.write("case.toml", fmt::format(R"(
      length_unit = "{}"
      mesh.file = "box.msh"
      solver = {{ order = 2, precision = "double", end_time = "8 ns" }}
      material = [{{ regions = 1, permittivity = [1, 1.5, 1.2], conductivity = 1e-3 }},
                  {{ regions = 2, poles = {{ type = "lorentz", strength = 0.2, frequency = "5 GHz", damping = 1e8 }} }}]
      boundary = [{{ surfaces = ["xmin", "ymax"], type = "impedance", conductivity = 1e4 }},
                  {{ surfaces = ["zmin", "zmax"], type = "periodic" }}]
      source = [{{ type = "dipole", position = {}, direction = [1, 2, 3], band = [0.5e9, 2.2e9] }}]
      monitor = [{{ type = "probe", position = {} }}, {{ type = "energy" }}, {{ type = "resonances" }}])",
                                              unit, place({0.5, 0.5, 0.5}), place({0.3, 0.6, 0.2})));
    run_on(ranks, {file, folder / "out", {backend_override(GetParam())}});
    Columns modes = read_csv(folder / "out/resonances.csv");
    return std::array{last_fields(folder / "out/probe.csv"),
                      read_csv(folder / "out/energy.csv").at("field_J"), modes["frequency_Hz"], modes["Q"],
                      modes["amplitude"]};
  };
  const auto reference = results("m", 1, 0, 1);
  ASSERT_GE(reference[2].size(), 3U);
  for (const auto& other : {results("mm", 1e3, 0, 5), results("m", 1, 1e3, 1), results("mm", 1e3, 1e3, 2)}) {
    for (std::size_t i = 0; i < reference.size(); ++i) {
      if (Communicator::world().is_root()) fmt::print("{:.1e} ", relative_difference(other[i], reference[i]));
      EXPECT_LT(relative_difference(other[i], reference[i]), i < 3 ? 1e-9 : 1e-6) << i;
    }
  }
}

class SavedFieldRuns : public OnEachBackend {
 protected:
  /// A rough field in a curved ball.
  void run_first() {
    folder.write("ball.msh", as_msh(curved_ball(2, 2), unmoved));
    run("first", 3,
        {"initial.E=['sin(3*y*z)', 'cos(2*x + z)', 'x*sin(4*y)']", "solver.steps=20",
         "monitor[1]={type='fields', every=1e-15}"});
  }

  std::vector<double> run(const std::string& out, int ranks, std::vector<std::string> overrides) {
    const fs::path file = folder.write("case.toml", R"(
      mesh.file = "ball.msh"
      solver = { order = 3, precision = "double", steps = 0 }
      monitor = [{ type = "probe", position = [0.5, -0.4, 0.6] }])");
    overrides.push_back(backend_override(GetParam()));
    run_on(ranks, {file, folder / out, overrides});
    return last_fields(folder / out / "probe.csv");
  }

  std::string refusal(const std::vector<std::string>& overrides, const std::string& out = "out") {
    return input_error_of([&] { run(out, Communicator::world().size(), overrides); });
  }

  ScratchFolder folder;
};
CURLEW_ON_EACH_BACKEND(SavedFieldRuns);

TEST_P(SavedFieldRuns, CarryOnFromAnyFrameOnOtherRanks) {
  run_first();
  const std::vector<double> whole = last_fields(folder / "first/probe.csv");
  const double time = read_csv(folder / "first/probe.csv").at("time_s").at(8);
  EXPECT_LT(relative_difference(run("last", 1, {"initial.file=first/fields.pvd"}), whole), 1e-12);
  EXPECT_LT(relative_difference(run("again", 5,
                                    {"initial.file=first/fields.pvd",
                                     fmt::format("initial.time={:.3g}", time), "solver.steps=12"}),
                                whole),
            1e-11);
  EXPECT_LT(relative_difference(
                run("frame", 2, {"initial.file=first/fields_frames/000015.pvtu", "solver.steps=5"}), whole),
            1e-11);
}

TEST_P(SavedFieldRuns, ServeAnotherMeshAndOrder) {
  folder.write("ball.msh", as_msh(curved_ball(3, 2), unmoved));
  const std::vector<double> smooth = run(
      "first", 2, {"initial.E=['y*z', 'cos(x)', 1]", "initial.H=[0, 'x/377', 0]", "monitor[1].type=fields"});
  folder.write("ball.msh", as_msh(curved_ball(4, 2), unmoved));
  EXPECT_LT(relative_difference(run("finer", 3, {"initial.file=first/fields.pvd", "solver.order=4"}), smooth),
            1e-3);
}

TEST_P(SavedFieldRuns, SayWhatIsWrongAndLoseNothing) {
  run_first();
  const std::string series = "initial.file=first/fields.pvd";
  EXPECT_THAT(refusal({series, "length_unit=km"}), HasSubstr("do not reach the point"));
  EXPECT_THAT(refusal({series, "initial.time=1 s"}), HasSubstr("no frame at 1 s"));
  EXPECT_THAT(refusal({"initial.file=first/probe.csv"}), HasSubstr("a .pvd, .pvtu or .vtu"));
  EXPECT_THAT(refusal({series, "monitor[1].type=fields"}, "first"),
              HasSubstr("would write its own frames over these"));
  const std::string piece = content_of(folder / "first/fields_frames/000020_0.vtu");
  folder.write("first/fields_frames/000020_0.vtu", piece.substr(0, piece.size() / 2));
  EXPECT_THAT(refusal({series}), HasSubstr("000020_0.vtu: the file is cut off"));
  folder.write("first/fields.pvd", "<VTKFile><Collection>");
  EXPECT_THAT(refusal({series}), HasSubstr("it is damaged"));
}

constexpr std::string_view small_cavity = R"(
    mesh.box = { min = [0, 0, 0], max = [1, 1, 1], cells = [2, 2, 1] }
    solver = { order = 2, end_time = "100 ns", backend = "cpu" }
    material = [{ regions = "box" }]
    source = [{ type = "dipole", position = [0.3, 0.4, 0.5], direction = [0, 0, 1], band = [1e8, 2.3e8] }])";

TEST(Advice, NamesAStiffMediumAndWhatElseIsAmiss) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", std::string(small_cavity));
  const auto warnings = [&](const std::vector<std::string>& overrides) {
    return fmt::format("{}", fmt::join(run_on(1, {file, folder / "out", overrides}), "\n"));
  };
  const auto refusal = [&](const std::vector<std::string>& overrides) {
    return input_error_of([&] { run_on(Communicator::world().size(), {file, folder / "out", overrides}); });
  };
  const std::string copper = "material[0].conductivity=5.8e7";
  EXPECT_THAT(refusal({copper}),
              testing::AllOf(HasSubstr("material[0]: this medium is stiff: it forces a time step of"),
                             HasSubstr("\"impedance\"")));
  EXPECT_THAT(refusal({"monitor=[{type='resonances'}]", "solver.end_time=20 ns"}),
              HasSubstr("must last beyond"));
  EXPECT_THAT(refusal({"monitor=[{type='resonances', band=[1, 2e8]}]", "source[0].frequency=1e8"}),
              HasSubstr("does not end"));
  EXPECT_THAT(refusal({"monitor=[{type='spectrum', frequencies=[9e8]}]"}),
              HasSubstr("has nothing at 900 MHz"));
  EXPECT_THAT(refusal({"source[0].waveform=sqrt(5e-8 - t)"}), HasSubstr("not finite at t = 50"));

  EXPECT_THAT(refusal({"source[0].waveform=0*t"}), HasSubstr("zero at every step"));
  EXPECT_THAT(refusal({"monitor=[{type='spectrum', frequencies=[2.1e8]}]", "source[0].frequency=2e8"}),
              HasSubstr("at 200 MHz only"));

  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{copper, "solver.steps=200"}, "Leave the conductor out"},
      {{"material[0].poles={type='lorentz', strength=1, frequency=1e13}", "solver.steps=200"},
       "pole far above the band"},
      {{"length_unit=km", "solver.steps=1"}, "Check length_unit: the mesh is 1 km across"},
      {{"length_unit=mm", "solver.steps=1"}, "the mesh is 1 mm across"},
      {{"solver.order=1"}, "Raise the order"},
      {{"solver.end_time=20 ns"}, "this pulse lasts"},
      {{"boundary=[{surfaces='xmin', type='impedance', conductivity=0.5}]"}, "no good conductor"},
      {{"monitor=[{type='spectrum', frequencies=1}]", "solver.end_time=25 ns"}, "have not converged"},
      {{"monitor=[{type='spectrum', frequencies=1}]",
        "source[1]={type='current', density=[0, 0, 1], band=[1e8, 2e8]}"},
       "Give all the same"},
      {{"monitor=[{type='resonances', band=[1e8, 1.2e8]}]"}, "heard nothing"}};
  for (const auto& [overrides, advice] : cases) {
    const std::string text = warnings(overrides);
    if (Communicator::world().is_root()) {
      EXPECT_THAT(text, HasSubstr(advice));
    }
  }
  EXPECT_EQ(warnings({"solver.order=4", "monitor=[{type='resonances'}]"}), "");
}

}  // namespace
}  // namespace curlew::test

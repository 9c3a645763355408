// What a `resonances` monitor finds from the modes' fields, in a box.
#include <fmt/format.h>

#include "core/constants.hpp"
#include "support/open_cases.hpp"
#include "support/runs.hpp"
#include "support/same_results.hpp"

namespace curlew::test {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

constexpr double width = 0.2, depth = 0.16, gap = 0.06;

const Mesh& box() {
  static const Mesh mesh = TestBox{.cells = {3, 2, 1}, .bounds = {{0, 0, 0}, {width, depth, gap}}}();
  return mesh;
}

/// TM110 and TM210 lie in its band.
constexpr const char* cavity = R"(
  solver = { order = 4, precision = "double", end_time = "30 ns" }
  material = [{ regions = 1, permittivity = 1, loss_tangent = 1e-4 }]
  source = [{ type = "dipole", position = [0.05, 0.07, 0.02], direction = [0, 0, 1], band = [0.9e9, 1.9e9] }]
  monitor = [{ type = "resonances", beam_axis = [[0.06, 0.09, 0], [0.06, 0.09, 0.06]], save_fields = true }])";

using ModeFigures = OnEachBackend;
CURLEW_ON_EACH_BACKEND(ModeFigures);

TEST_P(ModeFigures, EachModeHasItsOwnOnAnyRanks) {
  const Outcome run(box(), cavity, GetParam(), {}, 3);
  Columns modes = run.table("resonances");
  ASSERT_EQ(modes["Q"].size(), 2);
  for (const int m : {1, 2}) {
    const double k = pi * std::hypot(m / width, 1 / depth);
    const double volts =
        std::sin(m * pi * 0.06 / width) * std::sin(pi * 0.09 / depth) * 2 / k * std::sin(k * gap / 2);
    const double joules = si::eps0 * width * depth * gap / 8;
    EXPECT_NEAR(modes["R_over_Q_ohm"][m - 1] / (volts * volts / (k * si::c0 * joules)), 1, 0.005);
    EXPECT_NEAR(modes["Q"][m - 1], 1e4, 100) << "though it decays with " << modes["Q_of_decay"][m - 1];
    EXPECT_EQ(modes["wall_power_W"][m - 1], 0);
  }
  EXPECT_EQ(occurrences(content_of(run.file("resonances.pvd")), R"(energy_J="1")"), 2);
}

TEST(ModeSums, ThatMixTwoModesGiveNeitherAShape) {
  const Mesh mesh = TestBox{.cells = {3, 3, 1}, .bounds = {{0, 0, 0}, {0.2, 0.20005, gap}}}();
  const Outcome run(mesh, cavity, Backend::cpu,
                    {"solver.order=3", "source[0].band=[1.45e9, 1.9e9]",
                     "source[0].position=[0.062, 0.057, 0.021]", "solver.end_time=80e-9"},
                    2);
  const std::vector<double> ohms = run.table("resonances")["R_over_Q_ohm"];
  ASSERT_FALSE(ohms.empty());
  for (std::size_t i = 1; i < ohms.size(); ++i) {
    const bool has_no_shape =
        std::isnan(ohms[i]) || std::isnan(ohms[i - 1]);  // the table leaves its figures empty
    EXPECT_TRUE(has_no_shape || std::abs(ohms[i] / ohms[i - 1] - 1) >= 0.01);
  }
}

TEST(ModeSums, GoOnAfterACheckpoint) {
  const ScratchFolder folder;
  folder.write("box.msh", Model(box()).text);
  const fs::path file = folder.write("case.toml", cavity);
  const auto run = [&](int ranks) {
    run_on(ranks,
           {file,
            folder / "out",
            {"mesh.file=box.msh", "solver.order=3", "solver.backend=cpu", "checkpoint.every_steps=100"},
            true});
    return read_csv(folder / "out/resonances.csv")["voltage_V"];
  };
  const std::vector<double> whole = run(1);
  Communicator::world().barrier();
  Communicator::world().on_root([&] { fs::remove(checkpoints_in(folder / "out").back()); });
  ASSERT_EQ(whole.size(), 2);
  EXPECT_THAT(run(2), testing::Pointwise(testing::DoubleNear(1e-9 * whole[0]), whole));
}

TEST(ModeSums, AnAxisBesideTheMeshIsRefused) {
  const ScratchFolder folder;
  folder.write("box.msh", Model(box()).text);
  const RunRequest request{folder.write("case.toml", cavity),
                           folder / "out",
                           {"mesh.file=box.msh", "monitor[0].beam_axis=[[60, 90, 0], [60, 90, 60]]"}};
  Log log;
  EXPECT_THAT(input_error_of([&] { run_case(request, Communicator::world(), log); }),
              HasSubstr("outside the mesh"));
}

}  // namespace
}  // namespace curlew::test

// Whole runs, from a case file to its CSV files.
#include <fmt/format.h>

#include <numbers>

#include "studies/run.hpp"
#include "support/coupled_cases.hpp"
#include "support/environment.hpp"
#include "support/rig.hpp"
#include "support/runs.hpp"

namespace curlew::test {
namespace {

using Runs = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Runs);

TEST_P(Runs, TheExampleGivesTheExactModeInSi) {
  using std::numbers::pi;
  const ScratchFolder folder;
  run_on(3, {source_folder() / "examples/box_mode.toml", folder / "out", {backend_override(GetParam())}});

  Columns probe = read_csv(folder / "out/probe.csv");
  ASSERT_EQ(probe["time_s"].size(), number_in_summary(folder / "out", "steps") + 1);
  EXPECT_EQ(probe["time_s"].front(), 0);
  EXPECT_EQ(probe["time_s"].back(), 1e-8);
  for (std::size_t row = 0; row < probe["time_s"].size(); ++row) {
    const double phase = std::sqrt(2) * pi * si::c0 * probe["time_s"][row];
    const double h = std::sin(phase) / std::sqrt(2);
    EXPECT_NEAR(probe["Ez_V_per_m"][row], std::sin(0.4 * pi) * std::sin(0.3 * pi) * std::cos(phase), 1e-4);
    EXPECT_NEAR(si::z0 * probe["Hx_A_per_m"][row], -std::sin(0.4 * pi) * std::cos(0.3 * pi) * h, 1e-4);
    EXPECT_NEAR(si::z0 * probe["Hy_A_per_m"][row], std::cos(0.4 * pi) * std::sin(0.3 * pi) * h, 1e-4);
  }
  Columns energy = read_csv(folder / "out/energy.csv");
  EXPECT_EQ(energy["time_s"], probe["time_s"]);
  EXPECT_THAT(energy["field_J"], testing::Each(testing::DoubleNear(si::eps0 / 8, 1e-4 * si::eps0 / 8)));
}

/// E at all probes, and then the energy, each scaled to about 1.
std::vector<double> results_in(const fs::path& folder, int probes) {
  std::vector<double> values;
  for (int probe = 0; probe < probes; ++probe) {
    for (const auto& [name, column] : read_csv(folder / fmt::format("p{}.csv", probe))) {
      for (const double value : column) values.push_back(name.starts_with('H') ? si::z0 * value : value);
    }
  }
  const std::vector<double> energy = read_csv(folder / "energy.csv").at("field_J");
  for (const double joules : energy) values.push_back(joules / energy.front());
  return values;
}

TEST_P(Runs, ProbesOnVerticesReadTheSameOnAnyRanks) {
  // The fields are rough, so each element at a vertex has its own value there. Some vertex lies between
  // ranks, since the probes are on all of them.
  std::string text = R"toml(
    mesh.box = { min = [0, 0, 0], max = [2, 2, 2], cells = [2, 2, 2] }
    solver = { order = 2, precision = "double", steps = 8 }
    initial.E = ["sin(9*y*z)", "cos(7*x + z)", "x*sin(11*y)"]
    [[monitor]]
    type = "energy"
  )toml";
  constexpr int probes = 27;
  for (int i = 0; i < probes; ++i) {
    text += fmt::format("[[monitor]]\ntype = 'probe'\nname = 'p{}'\nposition = [{}, {}, {}]\n", i, i % 3,
                        i / 3 % 3, i / 9);
  }
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", text);
  run_on(1, {file, folder / "reference", {backend_override(Backend::cpu)}});
  for (const int count : {2, 3, 7}) {
    const fs::path out = folder / std::to_string(count);
    run_on(count, {file, out, {backend_override(GetParam())}});
    EXPECT_LT(relative_difference(results_in(out, probes), results_in(folder / "reference", probes)), 1e-11)
        << count;
  }
}

TEST_P(Runs, OverflowNamesItsPlaceAndKeepsTheRowsBefore) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", R"toml(
    mesh.box = { min = [0, 0, 0], max = [8, 1, 1], cells = [8, 1, 1] }
    solver = { order = 2, steps = 10000 }
    initial.E = [0, 0, "x > 7.2 ? 3e38 : 0"]
    monitor = [{ type = "energy" }, { type = "fields", every = "1 ps" }]
  )toml");
  for (const char* pipeline : {"solver.pipeline=fused", "solver.pipeline=split"}) {
    Log log;
    EXPECT_THAT(
        [&] {
          run_case({file, folder / "out", {backend_override(GetParam()), pipeline}}, Communicator::world(),
                   log);
        },
        testing::ThrowsMessage<SharedError>(
            testing::ContainsRegex("finite in step 1 .* element 4[3-8] at \\(7\\.")));
    EXPECT_EQ(read_csv(folder / "out/energy.csv").at("time_s").size(), 1U);
    EXPECT_THAT(
        content_of(folder / "out/fields.pvd"),
        testing::AllOf(testing::HasSubstr("000000.pvtu"), testing::Not(testing::HasSubstr("000001.pvtu"))));
    EXPECT_THAT(content_of(folder / "out/summary.json"), testing::HasSubstr("\"status\": \"failed\""));
  }
}

TEST(RunFaults, AFullDiskOnOneRankReachesAll) {
  const ScratchFolder folder;
  const Communicator ranks = Communicator::world();
  ranks.on_root([&] {
    fs::create_directory(folder / "out");
    fs::create_symlink("/dev/full", folder / "out/energy.csv");
  });
  Log log;
  EXPECT_THAT(
      [&] {
        run_case({source_folder() / "examples/box_mode.toml", folder / "out", {"solver.backend=cpu"}}, ranks,
                 log);
      },
      testing::ThrowsMessage<SharedError>(testing::HasSubstr("energy.csv\": No space left")));
  EXPECT_THAT(content_of(folder / "out/summary.json"), testing::HasSubstr("\"steps\": 1,"));
  EXPECT_THAT(content_of(folder / "out/fields.pvd"), testing::HasSubstr("000000.pvtu"))
      << "other monitors lose nothing";
}

}  // namespace
}  // namespace curlew::test

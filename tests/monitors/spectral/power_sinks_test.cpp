// The sketched sums of the power sinks, against direct sums of the same samples.
#include <bit>
#include <random>

#include "core/constants.hpp"
#include "core/hash.hpp"
#include "simulation/model/field_simulation.hpp"
#include "support/coupled_cases.hpp"
#include "support/guides.hpp"
#include "support/runs.hpp"
#include "support/same_results.hpp"
#include "support/sink_trial.hpp"

namespace curlew::test {
namespace {

using Sinks = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Sinks);

TEST_P(Sinks, OfEveryKindAgreeWithDirectSumsOnACurvedMesh) {
  Rig rig(leaky_box(), {2, Precision::float32}, GetParam());
  SinkTrial trial(rig, leaky_box_band, 201);
  trial.run(60e-9, 4 * leaky_box_band.high);
  trial.expect_agreement(1e-3, {&Budget::media, &Budget::walls, &Budget::escaped});
}

TEST_P(Sinks, FollowASlabManyWavelengthsThick) {
  // The slab is 3 to 12 wavelengths thick, and its faces reflect a ninth of the power.
  const Band band{0.5e9, 2e9};
  const auto region = [](const Point& at) { return at.z > 0.1 ? 2 : 1; };
  Rig rig(
      problem_on(TestBox{.cells = {1, 1, 50}, .bounds = {{0, 0, 0}, {0.02, 0.02, 1}}, .region = region}, R"(
            material = [{ regions = 1 }, { regions = 2, permittivity = 4, conductivity = 3e-3 }]
            boundary = [{ surfaces = ["ymin", "ymax"], type = "pmc" }, { surfaces = "zmin", type = "absorbing" }]
            source = [{ type = "dipole", position = [0.011, 0.009, 0.03], direction = [1, 0, 0], band = [0.5e9, 2e9] }])"),
      {3, Precision::float32}, GetParam());
  SinkTrial trial(rig, band, 400);
  trial.run(40e-9, 4 * band.high);
  trial.expect_agreement(1e-3, {&Budget::media});
}

Problem lossy_cube() {
  return problem_on(TestBox{.cells = {4, 4, 4}, .jitter = 0.1},
                    "material = [{ regions = 1, conductivity = 1e-3 }]");
}

/// A mode that starts to ring at time 0.
struct Ringing {
  double hertz, quality, amplitude;
  Point wave_vector;

  double at(double time) const {
    return amplitude * std::exp(-two_pi * hertz * time / (2 * quality)) * std::sin(two_pi * hertz * time);
  }
};

TEST_P(Sinks, FindSharpResonancesBetweenTheAnchors) {
  const Band band{1e8, 2e8};
  constexpr int count = 101;
  for (const unsigned seed : {1, 2, 3}) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto uniform = [&](double low, double high) {
      return std::lerp(low, high, std::ldexp(random(), -32));
    };
    // The modes are so faint that only their long ringing lifts them over the pulse that crosses the cube.
    std::vector<Ringing> modes;
    for (const double quality : {1e4, 1e5, 1e5, 1e6}) {
      modes.push_back({std::lerp(band.low, band.high, std::floor(uniform(0, count)) / (count - 1)),
                       quality,
                       std::pow(10, uniform(-3, -2)),
                       {uniform(2, 9), uniform(2, 9), uniform(2, 9)}});
    }
    Rig rig(lossy_cube(), {1, Precision::float32}, GetParam());
    SinkTrial trial(rig, band, count);
    const Pulse pulse{band};
    trial.feed(1200, 1.7e-9, [&](const Point& at, double time) {
      Vec3<double> e{0, pulse(time - at.x / si::c0), 0};
      for (const Ringing& mode : modes) e.z += mode.at(time) * std::sin(dot(mode.wave_vector, at));
      return EH<double>{e, {}};
    });
    trial.expect_agreement(1e-4, {&Budget::media});
  }
}

TEST_P(Sinks, OwnUpToFieldsWithTooManyShapes) {
  Rig rig(lossy_cube(), {1, Precision::float32}, GetParam());
  SinkTrial trial(rig, {1e8, 2e8}, 101);
  trial.feed(500, 2e-9, [](const Point& at, double time) {
    const std::uint64_t bits = hashed(std::bit_cast<std::uint64_t>(dot(at, {1, 0.37, 0.11}) + 1e9 * time));
    return EH<double>{{std::ldexp(static_cast<double>(bits), -63) - 1, 0, 0}, {}};
  });
  const std::vector<Budget> found = trial.sketched.budgets(), exact = trial.direct.budgets();
  Worst error, over_doubt;
  for (std::size_t i = 0; i < found.size(); ++i) {
    error.note(found[i].media / exact[i].media - 1);
    over_doubt.note((found[i].media - exact[i].media) / (found[i].doubt + 1e-9 * exact[i].media));
  }
  EXPECT_THAT(error.shown_as("error"), testing::AllOf(testing::Gt(0.01), testing::Lt(0.4)));
  EXPECT_THAT(over_doubt.shown_as("error over doubt"), testing::AllOf(testing::Gt(0.1), testing::Lt(1)));
}

TEST_P(Sinks, AreZeroBeforeAnyFieldArrives) {
  Rig rig(leaky_box(), {1, Precision::float32}, GetParam());
  SinkTrial trial(rig, leaky_box_band, 201);
  trial.feed(3, 1e-9, [](const Point& /*at*/, double /*time*/) { return EH<double>{}; });
  const std::vector<Budget> budgets = trial.sketched.budgets();
  ASSERT_EQ(budgets.size(), 201);
  for (const Budget& budget : budgets) {
    EXPECT_THAT((std::array{budget.media, budget.walls, budget.escaped, budget.doubt}), testing::Each(0));
  }
}

TEST(SinkForecasts, MatchTheMemoryAndTheCheckpoint) {
  const ScratchFolder folder;
  const Communicator ranks = Communicator::world();
  const fs::path file = folder.write("case.toml", std::string("mesh.file = 'guide.msh'") + plug_case);
  folder.write("guide.msh", Model(plugged_guide(5, {6, 3})).text);
  const std::vector<std::string> lossless{"solver.backend=cpu", "solver.stepping=global",
                                          "monitor[0].frequencies=501", "checkpoint.wall_time_limit=1e-9"};
  std::vector<std::string> lossy = lossless;
  lossy.emplace_back("material[1].conductivity=0.05");
  run_on(1, {file, folder / "lossless", lossless});
  run_on(1, {file, folder / "lossy", lossy});
  const auto added = [&](const auto& size_in) {
    return size_in(folder / "lossy") - size_in(folder / "lossless");
  };
  const double on_disk = added(
      [](const fs::path& out) { return static_cast<double>(fs::file_size(checkpoints_in(out).at(0))); });
  const double in_memory =
      added([](const fs::path& out) { return number_in_summary(out, "device_memory_bytes"); });

  const CaseSettings settings = load_case(file, lossy, ranks);
  Log log;
  const Requirements needs =
      settings.monitors.at(0).requirements(FieldSimulation(settings, ranks, log).size());
  EXPECT_NEAR(needs.checkpoint_bytes / on_disk, 1, 0.05);
  EXPECT_NEAR(needs.device_bytes / in_memory, 1, 0.1);
  constexpr double values = 6 * 3 * 2 * 6 * 60;
  EXPECT_LT(on_disk, RunningSpectra::bytes_per_sum * 501 * values / 20);
}

TEST(SweepPlan, IsDirectForFewFrequenciesAndHardlyGrowsWithMany) {
  constexpr double values = 1e6;
  const auto bytes = [](int frequencies) {
    return SweepPlan::choose(frequencies, values, 2, 1).bytes_of_sums(frequencies, values, 2);
  };
  EXPECT_EQ(SweepPlan::choose(11, values, 2, 1).channels, 0);
  EXPECT_EQ(SweepPlan::choose(5001, 100, 2, 1).channels, 0) << "a sketch would be larger than the values";
  EXPECT_LT(bytes(5001), 1.2 * bytes(51));
  EXPECT_LT(bytes(5001), 2 * bytes(11));
}

}  // namespace
}  // namespace curlew::test

// Partitions that follow the particles.
#include <fmt/format.h>

#include "simulation/loop/particle_balance.hpp"
#include "support/coupled_cases.hpp"
#include "support/runs.hpp"
#include "support/same_results.hpp"

namespace curlew::test {
namespace {

using Balance = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Balance);

/// The cloud fills a tenth of the tube, and flies a third of the way along it.
constexpr const char* cloud_in_a_tube = R"(
    mesh.box = { min = [0, 0, 0], max = [1, 1, 10], cells = [3, 3, 30] }
    solver = { order = 1, precision = "double", end_time = "12 ns" }
    boundary = [{ type = "periodic", surfaces = ["xmin", "xmax"] }]
    tally = [{ particles = ["cloud"] }]
    monitor = [{ type = "census", every = "3 ns" }, { type = "energy" }, { type = "fields", every = "6 ns" }]
    [[particles]]
    name = "cloud"
    species = "e-"
    position = [0.5, 0.5, 1]
    position_spread = [0.1, 0.1, 0.2]
    momentum = [1e5, 0, 3e6]
    count = 20000
    coupling = "two_way")";

TEST_P(Balance, CountsTheParticlesFromTheStart) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", cloud_in_a_tube);
  const auto imbalance_with = [&](const std::string& key) {
    run_on(4, {file, folder / "out", {backend_override(GetParam()), "solver.end_time=1e-10", key}});
    if (Communicator::world().is_root()) {
      fmt::print("{}: {:.2f}\n", key, number_in_summary(folder / "out", "imbalance"));
    }
    return number_in_summary(folder / "out", "imbalance");
  };
  EXPECT_GT(imbalance_with("solver.balance_every=0"), 2.5);
  EXPECT_LT(imbalance_with("seed=0"), 1.15);
}

TEST(NewPartitions, AreDueOnceTheyPay) {
  const Communicator ranks = Communicator::world();
  const CaseSettings settings = parse_case(cloud_in_a_tube, "case.toml", {"solver.backend=cpu"});
  Log log;
  ParticleBalance balance(settings, log);
  FieldSimulation simulation(settings, ranks, log);
  balance.watch(simulation, 6);
  balance.note_checkpoint(2);
  // A new partition thus costs 10 s, and a step of 1 s loses most of that second.
  const int steps_to_lose_it = static_cast<int>(std::ceil(10 / (1 - 1 / balance.imbalance())));
  ASSERT_GT(balance.imbalance(), 3);
  for (int step = 1; step < steps_to_lose_it; ++step) EXPECT_FALSE(balance.is_due(step, 1, 1, 1000));
  EXPECT_FALSE(balance.is_due(steps_to_lose_it, 1, 1, 10));  // the run ends too soon
  EXPECT_TRUE(balance.is_due(steps_to_lose_it + 1, 1, 1, 1000));
}

TEST_P(Balance, FollowsThemAndChangesNoResult) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", cloud_in_a_tube);
  run_on(1, {file, folder / "one", {backend_override(GetParam())}});
  for (const char* halo : {"solver.halo=host", "solver.halo=peer"}) {
    const fs::path out = folder / halo;
    EXPECT_THAT(run_on(4, {file, out, {backend_override(GetParam()), "solver.balance_every=8", halo}}),
                testing::IsEmpty());
    EXPECT_GT(number_in_summary(out, "new_partitions"), 2);
    EXPECT_EQ(number_in_summary(out, "steps"), number_in_summary(folder / "one", "steps"));
    EXPECT_EQ(number_in_summary(out, "resumed_from_step"), 0);
    EXPECT_THAT(checkpoints_in(out), testing::IsEmpty());
    if (Communicator::world().is_root()) expect_same_results(folder / "one", out, 1e-8);
  }
}

}  // namespace
}  // namespace curlew::test

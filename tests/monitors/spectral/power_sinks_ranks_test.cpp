// The sketched sums of the power sinks on several ranks, and in checkpoints.
#include <fmt/format.h>

#include "support/coupled_cases.hpp"
#include "support/open_cases.hpp"
#include "support/runs.hpp"
#include "support/same_results.hpp"
#include "support/sink_trial.hpp"

namespace curlew::test {
namespace {

using SinksOnRanks = OnEachBackend;
CURLEW_ON_EACH_BACKEND(SinksOnRanks);

std::vector<Budget> budgets_of_leaky_box(Backend backend, const Communicator& ranks) {
  Rig rig(leaky_box(), {1, Precision::float64}, backend, ranks);
  SinkTrial trial(rig, leaky_box_band, 201);
  trial.run(30e-9, 4 * leaky_box_band.high);
  return trial.sketched.budgets();
}

TEST_P(SinksOnRanks, AreThoseOfOneRank) {
  const Communicator world = Communicator::world(), alone = world.split(world.rank());
  const std::vector<Budget> shared = budgets_of_leaky_box(GetParam(), world);
  if (!world.is_root()) return;
  const std::vector<Budget> whole = budgets_of_leaky_box(Backend::cpu, alone);
  Worst difference, doubt;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    for (const auto power : {&Budget::media, &Budget::walls, &Budget::escaped}) {
      difference.note(shared[i].*power / whole[i].*power - 1);
    }
    doubt.note(whole[i].doubt / whole[i].heat());
  }
  EXPECT_LT(difference.shown_as("difference"), 1e-10);
  EXPECT_GT(doubt.shown_as("doubt"), 1e-8) << "the sums must be sketched, and not direct";
}

using SinksInCheckpoints = WithModels<OnEachBackend>;
CURLEW_ON_EACH_BACKEND(SinksInCheckpoints);

TEST_P(SinksInCheckpoints, ResumeAsUnbroken) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", fmt::format(R"(
    mesh.file = '{}'
    solver = {{ order = 1, precision = "double", end_time = "70 ns" }}
    material = [{{ regions = "sphere", permittivity = 2, conductivity = 2e-3 }}, {{ regions = "air" }}, {{ regions = "absorber", pml = true }}]
    boundary = [{{ surfaces = "cut_y", type = "pmc" }}]
    source = [{{ type = "plane_wave", surface = "huygens", direction = [0, 0, 1], polarization = [1, 0, 0], band = [2e7, 7e7] }}]
    monitor = [{{ type = "cross_sections", surface = "huygens", frequencies = 101 }}])",
                                                              model_file("coarse_quarter").string()));
  const std::string backend = backend_override(GetParam());
  run_on(1, {file, folder / "whole", {backend}});
  const auto steps = static_cast<int>(number_in_summary(folder / "whole", "steps"));
  run_on(3, {file, folder / "out", {backend, fmt::format("checkpoint.every_steps={}", 3 * steps / 5)}});
  Communicator::world().on_root([&] { fs::remove(checkpoints_in(folder / "out").back()); });
  run_on(2, {file, folder / "out", {backend}, true});
  EXPECT_EQ(number_in_summary(folder / "out", "resumed_from_step"), 3 * steps / 5);
  if (Communicator::world().is_root()) expect_same_results(folder / "whole", folder / "out", 1e-10);
}

}  // namespace
}  // namespace curlew::test

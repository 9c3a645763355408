#include <fmt/format.h>

#include "support/assembled.hpp"
#include "support/coupled_cases.hpp"
#include "support/guides.hpp"
#include "support/runs.hpp"
#include "support/same_results.hpp"

namespace curlew::test {
namespace {

const std::vector<std::string> narrow{R"(monitor[0].band=["9.98 GHz", "10.02 GHz"])", "solver.order=2",
                                      "solver.precision=double"};

TEST(AShortPulse, AndItsTransitAreTheSameOnAnyRanks) {
  const Communicator world = Communicator::world();
  Assembled alone(plugged_guide(), plug_case, narrow, world.split(world.rank()));
  Assembled together(plugged_guide(), plug_case, narrow);
  EXPECT_FALSE(alone.has_the_given_pulse());
  EXPECT_EQ(alone.pulse(), together.pulse());
  EXPECT_EQ(alone.run().timescales()->crossing, together.run().timescales()->crossing);
}

TEST(AShortPulse, IsKeptByAResumedRun) {
  const ScratchFolder folder;
  folder.write("guide.msh", Model(plugged_guide()).text);
  RunRequest whole{folder.write("case.toml", plug_case), folder / "whole", narrow};
  whole.overrides.insert(whole.overrides.end(), {"mesh.file=guide.msh", backend_override(Backend::cpu)});
  run_on(1, whole);

  RunRequest rest{whole.case_file, folder / "pieces", whole.overrides, true};
  RunRequest start = rest;
  start.overrides.emplace_back("checkpoint.wall_time_limit=1e-9");
  run_on(3, start);
  run_on(1, rest);
  EXPECT_GT(number_in_summary(folder / "pieces", "resumed_from_step"), 0);
  EXPECT_EQ(number_in_summary(folder / "pieces", "steps"), number_in_summary(folder / "whole", "steps"));
  if (Communicator::world().is_root()) expect_same_results(folder / "whole", folder / "pieces", 1e-8);
}

}  // namespace
}  // namespace curlew::test

// `curlew sweep`, and a refinement that is stopped in a later pass.
#include <csignal>

#include "core/constants.hpp"
#include "results/summary_file.hpp"
#include "support/open_cases.hpp"

namespace curlew::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Sweeps : public WithModels<testing::Test> {
 protected:
  ProgramResult sweep(int ranks, std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"sweep", "box.toml"});
    return run_program(ranks, arguments, folder);
  }

  ScratchFolder folder;
  fs::path file = folder.write("box.toml", R"(
    solver.backend = "cpu"
    model = { parameters = { side = 1 }, solid = [{ name = "cell", box = { min = [0, 0, 0], max = ["side", 1, 0.4] } }] }
    material = [{ regions = "cell" }]
    source = [{ type = "dipole", position = [0.3, 0.4, 0.2], direction = [0, 0, 1], band = [150e6, 230e6] }]
    monitor = [{ type = "resonances", name = "modes" }])");
};

TEST_F(Sweeps, RunEachCombinationOnceAcrossTheRanks) {
  const ProgramResult first = sweep(2, {"--over", "side=1,1.2", "--over", "material[0].permittivity=1,1.21"});
  ASSERT_EQ(first.status, 0) << first.messages;
  for (const auto& [name, side, index] : {std::tuple{"side=1_material0.permittivity=1.21", 1.0, 1.1},
                                          {"side=1.2_material0.permittivity=1", 1.2, 1.0}}) {
    EXPECT_NEAR(read_csv(folder / "box.sweep" / name / "modes.csv")["frequency_Hz"].at(0) * index /
                    (si::c0 / 2 * std::hypot(1, 1 / side)),
                1, 0.005);
  }
  EXPECT_EQ(occurrences(content_of(folder / "box.sweep/sweep.csv"), ",finished,"), 4);
  EXPECT_THAT(content_of(folder / "box.sweep/report.html"), HasSubstr("side = 1.2, permittivity = 1.21"));

  const ProgramResult more =
      sweep(1, {"--over", "side=1,1.2,1.1", "--over", "material[0].permittivity=1,1.21"});
  EXPECT_THAT(more.messages + more.output, HasSubstr("6 runs, of which 2 are to do"));
  const ProgramResult changed =
      sweep(1, {"--over", "side=1", "--over", "material[0].permittivity=1", "--set", "solver.order=3"});
  EXPECT_THAT(changed.messages + changed.output, HasSubstr("of which 1 are to do"));
}

TEST_F(Sweeps, GoOnWhereTheyStopped) {
  EXPECT_EQ(sweep(1, {"--over", "side=1,1.2", "--set", "checkpoint.wall_time_limit=0.05"}).status,
            static_cast<int>(ExitStatus::stopped));
  EXPECT_EQ(sweep(1, {"--over", "side=1,1.2"}).status, 0);
  EXPECT_EQ(occurrences(content_of(folder / "box.sweep/sweep.csv"), ",finished,"), 2);
}

TEST_F(Sweeps, RefuseABadValueBeforeAnyRun) {
  for (const char* over : {"side=1,-2", "sight=1,2", "side=1,,2", "side"}) {
    EXPECT_EQ(sweep(1, {"--over", over}).status, 2) << over;
    EXPECT_FALSE(fs::exists(folder / "box.sweep"));
  }
}

TEST_F(Sweeps, KeepValuesFromBecomingPathsOrFormulas) {
  ASSERT_EQ(sweep(1, {"--over", "model.solid[0].name='../up','=1+1'", "--set", "material=[]"}).status, 0);
  EXPECT_EQ(occurrences(content_of(folder / "box.sweep/sweep.csv"), ",finished,"), 2);
  EXPECT_FALSE(fs::exists(folder / "up"));
  EXPECT_THAT(content_of(folder / "box.sweep/sweep.csv"), testing::Not(HasSubstr("\n=")));
}

TEST_F(Sweeps, ARefinementThatIsStoppedKeepsItsLastPassAndGoesOn) {
  const std::vector<std::string> command{"run", "box.toml", "--set",
                                         "solver={order = 2, accuracy = 4e-5, backend = 'cpu'}"};
  StartedProgram program(1, command, folder);
  ASSERT_TRUE(program.wait_until([&] { return fs::exists(folder / "box.out/unfinished"); }));
  program.signal(SIGTERM);
  const ProgramResult stopped = program.wait();
  EXPECT_THAT(stopped.messages + stopped.output,
              AllOf(HasSubstr("the best results so far"), HasSubstr("--resume")));
  EXPECT_EQ(read_summary(folder / "box.out")["refinement"].size(), 1);

  std::vector<std::string> resumed = command;
  resumed.emplace_back("--resume");
  ASSERT_EQ(run_program(2, resumed, folder).status, 0);
  EXPECT_GT(read_summary(folder / "box.out")["refinement"].size(), 1);
  EXPECT_NEAR(read_csv(folder / "box.out/modes.csv")["frequency_Hz"].at(0) / (si::c0 / std::sqrt(2)), 1,
              1e-5);
}

}  // namespace
}  // namespace curlew::test

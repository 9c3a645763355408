#include <fmt/format.h>

#include <csignal>
#include <random>
#include <thread>

#include "core/text.hpp"
#include "support/coupled_cases.hpp"
#include "support/same_results.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

std::vector<std::string> run_with(const std::vector<std::string>& overrides, const std::string& out = "out") {
  std::vector<std::string> arguments{"run", case_with_everything(), "--resume", "--out", out};
  for (const std::string& each : overrides) arguments.insert(arguments.end(), {"--set", each});
  return arguments;
}

bool has_draft(const fs::path& out) {
  std::error_code missing;
  const fs::directory_iterator files(out / "checkpoints", missing);
  return std::any_of(begin(files), end(files),
                     [](const fs::path& file) { return file.filename().string().starts_with(".draft"); });
}

// So long a run is refused if so few particles drive the field.
const std::vector<std::string> endless{"solver.steps=1e6", "monitor[3].every=1",
                                       "particles[0].coupling=one_way"};

TEST(Faults, KillsAtRandomMomentsCostNothing) {
  const char* const wanted = std::getenv("CURLEW_KILLS");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  const std::int64_t kills = to_integer(wanted != nullptr ? wanted : "").value_or(4);
  const std::string steps = fmt::format("solver.steps={}", 200 + 15 * kills);
  const ScratchFolder folder;
  std::mt19937 random(1);
  int during_a_checkpoint = 0;
  for (int kill = 0; kill < kills; ++kill) {
    const std::vector<fs::path> before = checkpoints_in(folder / "out");
    StartedProgram program(1 + static_cast<int>(random() % 4), run_with({steps, "checkpoint.every_steps=5"}),
                           folder);
    // Most moments would otherwise fall before the first step.
    const bool is_early = kill % 5 == 2;
    ASSERT_TRUE(program.wait_until([&] {
      return is_early ? !program.rank_processes().empty() : checkpoints_in(folder / "out") != before;
    })) << program.wait().messages;
    std::this_thread::sleep_for(std::chrono::microseconds(random() % (is_early ? 400'000 : 20'000)));
    program.signal(SIGKILL);
    program.wait();
    during_a_checkpoint += has_draft(folder / "out") ? 1 : 0;
  }

  ASSERT_EQ(run_program(2, run_with({steps}), folder).status, 0);
  EXPECT_GT(number_in_summary(folder / "out", "resumed_from_step"), 0);
  EXPECT_FALSE(has_draft(folder / "out"));
  EXPECT_THAT(run_program(1, run_with({steps}, "whole"), folder).messages, HasSubstr("starts afresh"));
  fmt::print("{} kills, {} of which left a draft: the largest difference is {:.1e}\n", kills,
             during_a_checkpoint, expect_same_results(folder / "whole", folder / "out"));
}

TEST(Faults, SignalsStopARunWithACheckpoint) {
  for (const auto& [number, ranks] : {std::pair{SIGTERM, 2}, {SIGUSR1, 3}, {SIGINT, 1}}) {
    const ScratchFolder folder;
    StartedProgram program(ranks, run_with(endless), folder);
    ASSERT_TRUE(program.wait_until([&] { return fs::exists(folder / "out/probe.csv"); }));
    kill(program.rank_processes().back(), number);  // one rank's is enough
    const ProgramResult result = program.wait();
    EXPECT_EQ(result.status, 3) << result.messages;
    EXPECT_EQ(occurrences(result.messages, "stopped by"), 1);
    EXPECT_THAT(content_of(folder / "out/summary.json"), HasSubstr(R"("status": "stopped")"));
    ASSERT_EQ(checkpoints_in(folder / "out").size(), 1);
    EXPECT_THAT(checkpoints_in(folder / "out")[0].string(),
                HasSubstr(fmt::format("{:09.0f}", number_in_summary(folder / "out", "steps"))));
  }
}

TEST(Faults, ARankThatDiesOrHangsEndsAll) {
  for (const auto& [number, halo] : {std::pair{SIGKILL, "solver.halo=auto"},
                                     {SIGSTOP, "solver.halo=auto"},
                                     {SIGKILL, "solver.halo=peer"},
                                     {SIGSTOP, "solver.halo=peer"},
                                     {SIGKILL, "solver.halo=host"}}) {
    const ScratchFolder folder;
    StartedProgram program(
        3, run_with({endless[0], endless[1], endless[2], "checkpoint.stall_limit=3", halo}), folder);
    ASSERT_TRUE(program.wait_until([&] {
      return fs::exists(folder / "out/probe.csv") && fs::file_size(folder / "out/probe.csv") > 1000;
    }));
    kill(program.rank_processes().back(), number);
    const ProgramResult result = program.wait();
    EXPECT_THAT(result.status, testing::Not(testing::AnyOf(0, 3, 124)));
    EXPECT_EQ(occurrences(result.messages, number == SIGKILL ? "on signal 9" : "has seen no progress"), 1)
        << result.messages;
    EXPECT_FALSE(fs::exists(folder / "out/summary.json"));
  }
}

TEST(Faults, AFullDiskLeavesTheEarlierCheckpointWhole) {
  const ScratchFolder folder;
  ASSERT_EQ(run_program(1, run_with({"solver.steps=110", "checkpoint={}"}), folder).status, 0);
  const std::string room =
      fmt::format("--fsize={}", fs::file_size(checkpoints_in(folder / "out").at(0)) * 3 / 4);
  const ProgramResult result =
      StartedProgram(1, run_with({"checkpoint.every_steps=120"}), folder, {"prlimit", room}).wait();
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(occurrences(result.messages, "error: cannot write \"out/checkpoints/step_000000120.h5\""), 1)
      << result.messages;
  EXPECT_FALSE(has_draft(folder / "out"));

  ASSERT_EQ(run_program(1, run_with({}), folder).status, 0);
  EXPECT_EQ(number_in_summary(folder / "out", "resumed_from_step"), 110);
}

TEST(Faults, AColonInThePathMisleadsNoMpiIo) {
  const ScratchFolder folder;
  const ProgramResult result = StartedProgram(2, run_with({"solver.steps=110", "checkpoint={}"}, "at 12:30"),
                                              folder, {"env", "OMPI_MCA_io=^ompio"})
                                   .wait();
  EXPECT_EQ(result.status, 0) << result.messages;
  EXPECT_EQ(checkpoints_in(folder / "at 12:30").size(), 1);
}

TEST(Faults, AFolderThatCannotBeMadeIsFoundBeforeTheMeshIsRead) {
  const ScratchFolder folder;
  folder.write("file", "");
  const ProgramResult result = run_program(3, run_with({"mesh.file=absent.msh"}, "file/out"), folder);
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(occurrences(result.messages, "error: cannot write \"file/out\""), 1) << result.messages;
}

TEST(Faults, TooLittleMemoryIsFoundBeforeAnyIsTaken) {
  const ScratchFolder folder;
  const ProgramResult result = run_program(2,
                                           {"run", source_folder() / "examples/box_mode.toml", "--set",
                                            "mesh.box.cells=[400, 400, 400]", "--set", "solver.order=8"},
                                           folder);
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(occurrences(result.messages, "error: too little memory: the run needs 3.0"), 1)
      << result.messages;
  EXPECT_THAT(result.messages, testing::ContainsRegex("[0-9]+ such (GPU|node)s would do"));
}

TEST(Faults, AHeaderThatClaimsTooManyNodesIsRefusedUnderAMemoryCap) {
  const ScratchFolder folder;
  for (
      const char* text :
      {"$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n1 1000000000000 1 4\n3 1 0 1\n1\n0 0 0\n$EndNodes\n",
       "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n1000000000000\n1 0 0 0\n$EndNodes\n",
       "CONTROL INFO\nNUMNP\n1000000000000 1 1 0 3 3\nENDOFSECTION\nNODAL COORDINATES\n1 0 0 0\n",
       R"(<VTKFile type="UnstructuredGrid"><UnstructuredGrid><Piece NumberOfPoints="1000000000000" NumberOfCells="1"/></UnstructuredGrid></VTKFile>)"}) {
    const ProgramResult result =
        StartedProgram(1, {"check", folder.write("mesh", text)}, folder, {"prlimit", "--as=2000000000"})
            .wait();
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.messages, HasSubstr("1000000000000"));
  }
}

TEST(Partitions, AreSavedAndUsedAgain) {
  const ScratchFolder folder;
  const ProgramResult made = run_program(1, {"partition", case_with_everything(), "--ranks", "3"}, folder);
  ASSERT_EQ(made.status, 0) << made.messages;
  EXPECT_THAT(made.output, HasSubstr("everything_3.h5: 3 parts"));

  const auto with = [&](int ranks, const fs::path& file, const std::string& more = "seed=3") {
    return run_program(
        ranks, run_with({"solver.steps=110", more, fmt::format("mesh.partition='{}'", file.string())}),
        folder);
  };
  for (const fs::path& file :
       {folder / "everything_3.h5", case_with_everything().parent_path() / "version_1/partition.h5"}) {
    const ProgramResult used = with(3, file);
    EXPECT_EQ(used.status, 0);
    EXPECT_THAT(used.messages, HasSubstr("partition: from "));
  }
  EXPECT_THAT(with(2, folder / "everything_3.h5").messages, HasSubstr("it is for 3 ranks, not 2"));
  EXPECT_THAT(with(2, folder / "everything_3.h5", "length_unit=cm").messages,
              HasSubstr("nodes of the mesh have moved"));
  EXPECT_EQ(with(2, case_with_everything()).status, 2);
  EXPECT_EQ(
      run_program(
          1, {"partition", case_with_everything(), "--ranks", "3", "--out", folder.write("notes", "mine")},
          folder)
          .status,
      2);
}

}  // namespace
}  // namespace curlew::test

// Runs that last long enough to be interrupted, or to run out of something.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>

#include "io/files/descriptor.hpp"
#include "monitors/time/time_series.hpp"
#include "simulation/case.hpp"
#include "support/cluster_cases.hpp"
#include "support/open_cases.hpp"
#include "support/same_results.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

std::string endless_case(int probes) {
  std::string text = R"(
      mesh.box = { min = [0, 0, 0], max = [1, 1, 1], cells = [1, 1, 1] }
      solver = { order = 1, steps = 1e6, backend = "cpu" }
      source = [{ type = "dipole", position = [0.3, 0.4, 0.45], direction = [1, 1, 1], frequency = 1e7 }]
  )";
  for (int probe = 0; probe < probes; ++probe) {
    text += fmt::format("[[monitor]]\ntype = 'probe'\nname = 'p{}'\nposition = [0.6, 0.5, 0.3]\n", probe);
  }
  return text;
}

bool has_grown_to(std::uintmax_t bytes, const fs::path& file) {
  std::error_code missing;
  const std::uintmax_t size = fs::file_size(file, missing);
  return !missing && size >= bytes;
}

/// As a run of some minutes would go, with a checkpoint that nobody has asked for. Returns its log.
std::string run_as_if_long(const fs::path& file, const std::vector<std::string>& overrides,
                           const fs::path& out) {
  CaseSettings settings = load_case(file, overrides, Communicator::world());
  settings.checkpoint.first_automatic = 0;
  std::ostringstream messages;
  Log log(messages, false);
  EXPECT_EQ(run_case(settings, out, false, Stopwatch(), Communicator::world(), log).status, ExitStatus::done);
  return messages.str();
}

TEST(AutomaticCheckpoints, ComeUnaskedAndGoWhenTheRunHasFinished) {
  const ScratchFolder folder;
  for (const auto& [file, overrides] : std::vector<std::pair<fs::path, std::vector<std::string>>>{
           {folder.write("fields.toml", endless_case(1)), {"solver.steps=20"}},
           {folder.write("water.toml", water_case), {"clusters[0].count=2", "swim.end_time=20 fs"}}}) {
    EXPECT_THAT(run_as_if_long(file, overrides, folder / file.stem()), HasSubstr("checkpoint: step"));
    EXPECT_FALSE(fs::exists(folder / file.stem() / "checkpoints"));
  }
}

TEST(AutomaticCheckpoints, ThatFailDoNotEndTheRun) {
  const ScratchFolder folder;
  fs::create_directory(folder / "out");
  folder.write("out/checkpoints", "in the way");
  EXPECT_THAT(run_as_if_long(folder.write("case.toml", endless_case(1)), {"solver.steps=20"}, folder / "out"),
              HasSubstr("goes on without a checkpoint"));
  EXPECT_EQ(read_csv(folder / "out/p0.csv").at("time_s").size(), 21);
  EXPECT_EQ(content_of(folder / "out/checkpoints"), "in the way");
}

TEST(Signals, OfAHangUpOrACpuLimitStopARunWithACheckpoint) {
  for (const auto& [number, name] : {std::pair{SIGHUP, "SIGHUP"}, {SIGXCPU, "SIGXCPU"}}) {
    const ScratchFolder folder;
    StartedProgram program(1, {"run", folder.write("case.toml", endless_case(1))}, folder);
    ASSERT_TRUE(program.wait_until([&] { return fs::exists(folder / "case.out/p0.csv"); }));
    program.signal(number);
    const ProgramResult result = program.wait();
    EXPECT_EQ(result.status, 3);
    EXPECT_THAT(result.messages, HasSubstr(std::string("stopped by ") + name));
    EXPECT_EQ(checkpoints_in(folder / "case.out").size(), 1);
  }
}

TEST(Signals, OfAHangUpLeaveARunUnderNohupAlone) {
  const ScratchFolder folder;
  StartedProgram program(1, {"run", folder.write("case.toml", endless_case(1))}, folder, {"nohup"});
  ASSERT_TRUE(program.wait_until([&] { return fs::exists(folder / "case.out/p0.csv"); }));
  program.signal(SIGHUP);
  const std::uintmax_t size = fs::file_size(folder / "case.out/p0.csv");
  EXPECT_TRUE(program.wait_until([&] { return has_grown_to(size + 200'000, folder / "case.out/p0.csv"); }));
}

TEST(Signals, ThatGoOnUntilTheExitLeaveItsStatus) {
  const ScratchFolder folder;
  StartedProgram program(1, {"run", folder.write("case.toml", endless_case(1))}, folder);
  ASSERT_TRUE(program.wait_until([&] { return fs::exists(folder / "case.out/p0.csv"); }));
  const int process = program.rank_processes().at(0);
  while (kill(process, SIGTERM) == 0) usleep(50);
  EXPECT_EQ(program.wait().status, 3);
}

TEST(Signals, GetTheCheckpointWrittenBeforePendingFrames) {
  const ScratchFolder folder;
  folder.write("case.toml", endless_case(1));
  std::vector<std::string> arguments{"run", "case.toml", "--resume", "--set",
                                     "monitor[1]={type = 'fields', every = '3 us'}"};
  const fs::path out = folder / "case.out";
  {
    StartedProgram program(1, arguments, folder);
    ASSERT_TRUE(program.wait_until([&] { return fs::exists(out / "fields_frames/000000.pvtu"); }));
    // Nobody reads this pipe, so the next frame is never done.
    program.signal(SIGSTOP);
    int frame = 1;
    while (mkfifo((out / fmt::format("fields_frames/{:06}_0.vtu", frame)).c_str(), 0600) != 0) ++frame;
    program.signal(SIGCONT);
    ASSERT_TRUE(program.wait_until([&] {
      const std::string table = content_of(out / "p0.csv");
      const std::size_t last_whole_row = table.rfind('\n', table.rfind('\n') - 1) + 1;
      return std::strtod(table.c_str() + last_whole_row, nullptr) > (frame + 0.01) * 3e-6;
    }));
    program.signal(SIGTERM);
    ASSERT_TRUE(program.wait_until([&] { return !checkpoints_in(out).empty(); }));
  }
  arguments.insert(arguments.end(), {"--set", "checkpoint.wall_time_limit=1e-9"});
  const ProgramResult result = run_program(1, arguments, folder);
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.messages,
              testing::AllOf(HasSubstr("resume: from step"), HasSubstr(R"("fields" lacks)")));
}

using GeoModels = WithModels<testing::Test>;

TEST_F(GeoModels, ResumeOnTheMeshInTheCheckpoint) {
  const ScratchFolder folder;
  folder.write("case.toml", endless_case(1));
  const std::string model = R"(SetFactory("OpenCASCADE"); Box(1) = {0, 0, 0, 1, 1, 1};
      Mesh.MeshSizeMin = Mesh.MeshSizeMax; Mesh 3; Save "cube.msh"; copy = "copy.msh"; Save Str(copy);)";
  folder.write("cube.geo", "Mesh.MeshSizeMax = 1;\n" + model + "\n");
  // Each run has a cache of its own, and the later ones a Gmsh that cannot make that mesh again.
  fs::create_directory(folder / "bin");
  fs::permissions(folder.write("bin/gmsh", "#!/bin/sh\nexit 1\n"), fs::perms::owner_all);
  const auto run = [&](int steps, const std::string& path) {
    return run_in_shell(
        fmt::format("PATH={0}$PATH XDG_CACHE_HOME=cache{1} '{2}' run case.toml --resume --set "
                    "mesh.file=cube.geo --set solver.steps={1} --set 'checkpoint={{}}'",
                    path, steps, (program_folder() / "curlew").string()),
        folder);
  };
  ASSERT_EQ(run(2, "").status, 0);
  for (const int steps : {4, 6}) {
    fs::remove(folder / "cube.msh");
    const ProgramResult result = run(steps, "$PWD/bin:");
    EXPECT_EQ(result.status, 0) << result.messages;
    EXPECT_EQ(number_in_summary(folder / "case.out", "resumed_from_step"), steps - 2);
  }

  folder.write("cube.geo", "Mesh.MeshSizeMax = 0.3;\n" + model + "\n");
  EXPECT_THAT(run(8, "").messages, HasSubstr("cannot go on from this checkpoint"));
}

TEST(TimeSeries, OutnumberTheFileDescriptors) {
  const ScratchFolder folder;
  folder.write("case.toml", endless_case(150));
  for (const char* steps : {"solver.steps=3", "solver.steps=7"}) {
    const ProgramResult result =
        StartedProgram(1, {"run", "case.toml", "--resume", "--set", steps, "--set", "checkpoint={}"}, folder,
                       {"prlimit", "--nofile=128"})
            .wait();
    ASSERT_EQ(result.status, 0) << result.messages;
  }
  EXPECT_EQ(read_csv(folder / "case.out/p149.csv").at("time_s").size(), 8);
  EXPECT_EQ(content_of(folder / "case.out/p149.csv"), content_of(folder / "case.out/p0.csv"));
}

TEST(TimeSeries, DoNotPileUpInMemory) {
  const ScratchFolder folder;
  StartedProgram program(1, {"run", folder.write("case.toml", endless_case(20)), "--set", "solver.steps=2e5"},
                         folder);
  const auto resident_bytes_at = [&](std::uintmax_t table_bytes) {
    EXPECT_TRUE(program.wait_until([&] { return has_grown_to(table_bytes, folder / "case.out/p0.csv"); }));
    std::int64_t all = 0, resident = 0;
    std::ifstream(fmt::format("/proc/{}/statm", program.rank_processes().at(0))) >> all >> resident;
    return resident * sysconf(_SC_PAGESIZE);
  };
  const std::int64_t early = resident_bytes_at(100'000);
  EXPECT_LT(resident_bytes_at(1'500'000) - early, 3'000'000) << "the rows since hold 11 MB of numbers";
}

TEST(SharedFileSystems, SeeALockOnAFile) {
  const ScratchFolder folder;
  StartedProgram program(1, {"run", folder.write("case.toml", endless_case(1))}, folder);
  ASSERT_TRUE(program.wait_until([&] { return fs::exists(folder / "case.out/p0.csv"); }));
  const Descriptor lock(folder / "case.out/.curlew.lock", O_RDWR);
  ASSERT_TRUE(lock.is_open());
  EXPECT_NE(flock(lock.number(), LOCK_EX | LOCK_NB), 0);
  program.signal(SIGTERM);
  program.wait();
  EXPECT_FALSE(fs::exists(folder / "case.out/.curlew.lock"));
}

TEST(SharedFileSystems, GetOneFileForACheckpoint) {
  const ScratchFolder folder;
  fs::create_directories(folder / "case.out/checkpoints");
  const int watch = inotify_init1(IN_NONBLOCK);
  ASSERT_GE(inotify_add_watch(watch, (folder / "case.out/checkpoints").c_str(), IN_CREATE), 0);
  folder.write("case.toml", endless_case(1));
  EXPECT_EQ(run_program(2, {"run", "case.toml", "--set", "solver.steps=1", "--set", "checkpoint={}"}, folder)
                .status,
            0);
  std::string events(1 << 16, 0);
  events.resize(std::max<ssize_t>(read(watch, events.data(), events.size()), 0));
  close(watch);
  EXPECT_EQ(occurrences(events, ".draft-"), 1);
}

}  // namespace
}  // namespace curlew::test

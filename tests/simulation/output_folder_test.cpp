// What a run does to the files that are in its folder already.
#include <fmt/format.h>

#include <csignal>
#include <random>
#include <set>

#include "config/requirements.hpp"
#include "monitors/convergence.hpp"
#include "simulation/case_requirements.hpp"
#include "simulation/storage/disk_room.hpp"
#include "simulation/storage/handover.hpp"
#include "simulation/storage/run_files.hpp"
#include "studies/order_study.hpp"
#include "support/cluster_cases.hpp"
#include "support/same_results.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAre;
using Overrides = std::vector<std::string>;

const std::string small_case = R"(
    mesh.box = { min = [0, 0, 0], max = [1, 1, 1], cells = [1, 1, 1] }
    solver = { order = 1, steps = 4, backend = "cpu" }
    initial.E = [0, 0, 1]
    monitor = [{ type = "energy", name = "p" }, { type = "fields", every = "1 s" }])";

ExitStatus run_into(const fs::path& out, const fs::path& file, const Overrides& overrides = {},
                    bool resumes = false) {
  Log log;
  return run_case({file, out, overrides, resumes}, Communicator::world(), log).status;
}

/// Each file's content by its relative path, but for those of a run that is under way.
std::map<std::string, std::string> files_in(const fs::path& folder) {
  std::map<std::string, std::string> files;
  for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
    const fs::path name = file.lexically_relative(folder);
    const bool is_transient =
        *name.begin() == "unfinished" || *name.begin() == "checkpoints" || name == ".curlew.lock";
    if (fs::is_regular_file(file) && !is_transient) files[name] = content_of(file);
  }
  return files;
}

std::set<std::string> names_in(const fs::path& folder) {
  std::set<std::string> names;
  for (const fs::path& file : fs::directory_iterator(folder)) names.insert(file.filename());
  return names;
}

void expect_refusal(const ScratchFolder& folder, const fs::path& file, const Overrides& overrides) {
  const auto before = files_in(folder / "");
  EXPECT_THAT(input_error_of([&] { run_into(folder / "", file, overrides); }),
              HasSubstr("this run would write"))
      << testing::PrintToString(overrides);
  EXPECT_EQ(files_in(folder / ""), before);
}

TEST(Inputs, OfEveryKindAreNeverWrittenOver) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", small_case);
  folder.write("nk.csv", "wavelength_nm,n,k\n400,1.5,0\n700,1.5,0\n1000,1.5,0\n");
  const Overrides medium{"length_unit=nm", "material=[{regions = 'box', file = 'nk.csv'}]",
                         "source=[{type = 'dipole', position = [0.3, 0.2, 0.4], direction = [1, 1, 1], band "
                         "= ['450 nm', '900 nm']}]",
                         "monitor[0].name=nk"};
  expect_refusal(folder, file, medium);

  const std::string mesh = content_of(source_folder() / "meshes/layered_brick_41.msh");
  for (const char* name : {"p.csv", "p.csv.part", "summary.json", "report.html", "fields.pvd"}) {
    expect_refusal(folder, file, {"mesh.file=" + folder.write(name, mesh).string()});
    fs::remove(folder / name);
  }
  expect_refusal(folder, file, {"mesh.partition=" + folder.write("p.csv", "").string()});
  expect_refusal(folder, folder.write("p.csv", small_case), {});

  folder.write("p.csv", "size = 1;\n");
  expect_refusal(folder, file, {"mesh.file=" + folder.write("model.geo", "Include \"p.csv\";\n").string()});
}

TEST(Inputs, AreKnownThroughLinksAndIndexes) {
  const ScratchFolder folder;
  const fs::path file = folder.write("mine.toml", small_case);
  const fs::path mesh =
      folder.write("brick.msh", content_of(source_folder() / "meshes/layered_brick_41.msh"));
  fs::create_symlink(mesh, folder / "soft.csv");
  fs::create_hard_link(mesh, folder / "hard.csv");
  for (const char* name : {"monitor[0].name=soft", "monitor[0].name=hard"}) {
    expect_refusal(folder, file, {"mesh.file=brick.msh", name});
  }

  run_into(folder / "", file);
  fs::copy(folder / "fields.pvd", folder / "start.pvd");
  expect_refusal(folder, file, {"initial={file = 'start.pvd'}"});

  // An earlier result that has become an input stays, though the rest of its run goes.
  run_into(folder / "", file, {"initial={file = 'fields.pvd'}", "monitor=[{type = 'energy', name = 'q'}]"});
  EXPECT_TRUE(fs::exists(folder / "fields_frames/000001_0.vtu"));
  EXPECT_FALSE(fs::exists(folder / "p.csv"));
}

TEST(Requirements, NameEveryFileThatARunWritesAndForecastItsSize) {
  const ScratchFolder folder;
  const fs::path open = folder.write("open.toml", R"(
      solver = { precision = "double", backend = "cpu" }
      applied_field = [{ B = [0.1, 0.2, 1] }]
      swim.max_path = 0.3
      particles = [{ name = "beam", species = "pi+", count = 300, position = [0, 0, 0], momentum = [1e8, 0, 0], momentum_spread = [5e7, 5e7, 5e7], trajectories = true }]
      tally = [{ name = "flux", particles = "beam", energy_bins = ["1 eV", "1 GeV"], grid = { min = [-1, -1, -1], max = [1, 1, 1], cells = [9, 9, 9] } }])");
  for (const auto& [file, overrides] : std::vector<std::pair<fs::path, Overrides>>{
           {case_with_everything(), {"solver.backend=cpu", "solver.steps=130"}},
           {source_folder() / "examples/box_mode.toml", {"mesh.box.cells=[2, 2, 2]", "solver.order=3"}},
           {open, {}},
           {folder.write("water.toml", water_case), {"clusters[0].count=200", "swim.end_time=10 fs"}}}) {
    const fs::path out = folder / file.stem();
    run_into(out, file, overrides);
    const CaseSettings settings = load_case(file, overrides, Communicator::world());
    RunSize size = known_size(settings);
    if (settings.mesh) {
      size.elements = number_in_summary(out, "tetrahedra");
      size.step = number_in_summary(out, "time_step_s");
      size.duration = size.step * number_in_summary(out, "steps");
    }

    std::set<std::string> named{".manifest.json", "case.toml", "summary.json", "report.html", "report.json"};
    for (const Requirements& feature : requirements_of(settings, size)) {
      for (const ResultFile& result : feature.results) {
        named.insert(result.name);
        if (result.name.ends_with(".pvd")) named.insert(fs::path(result.name).stem().concat("_frames"));
        if (constexpr double large = 1e4; result.bytes < large) continue;
        EXPECT_THAT(result.bytes / bytes_of_result(out, result.name),
                    testing::AllOf(testing::Gt(0.6), testing::Lt(1.2)))
            << result.name;
      }
    }
    EXPECT_EQ(names_in(out), named);
  }
}

TEST(Reruns, ThatAreInterruptedLeaveTheEarlierResultsWhole) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", small_case), out = folder / "out";
  run_into(out, file);
  const auto earlier = files_in(out);

  EXPECT_THROW(run_into(out, file, {"initial.E[2]=3e38"}), SharedError);
  EXPECT_THAT(content_of(out / "unfinished/summary.json"), HasSubstr("failed"));
  EXPECT_EQ(files_in(out), earlier);

  for (const auto& [number, ranks] : {std::pair{SIGKILL, 1}, {SIGTERM, 2}}) {
    const fs::path table = out / fmt::format("unfinished/q{}.csv", ranks);
    StartedProgram program(ranks,
                           {"run", file, "--out", out, "--set", "solver.steps=1e9", "--set",
                            "monitor[0].name=" + table.stem().string(), "--set", "monitor[0].every=1e-6"},
                           folder);
    ASSERT_TRUE(program.wait_until([&] { return fs::exists(table); })) << program.wait().messages;
    program.signal(number);
    program.wait();
    EXPECT_EQ(files_in(out), earlier);
  }

  const std::string steps =
      fmt::format("solver.steps={}", number_in_summary(out / "unfinished", "steps") + 3);
  EXPECT_EQ(run_into(out, file, {steps, "monitor[0].name=q2", "monitor[0].every=1e-6"}, true),
            ExitStatus::done);
  EXPECT_THAT(names_in(out),
              UnorderedElementsAre(".manifest.json", "case.toml", "summary.json", "report.html",
                                   "report.json", "q2.csv", "fields.pvd", "fields_frames", "earlier"));
  EXPECT_EQ(names_in(out / "fields_frames").size(), 4);
}

TEST(Reruns, ThatGoOnBeyondAnEndLeaveItsResultsWholeUntilTheirOwn) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", small_case), out = folder / "out";
  run_into(out, file, {"checkpoint={}", "monitor[1].every=1e-12"});
  const auto earlier = files_in(out);
  const Overrides longer{"solver.steps=9", "monitor[1].every=1e-12"};
  EXPECT_EQ(run_into(out, file, {longer[0], longer[1], "checkpoint.wall_time_limit=1e-9"}, true),
            ExitStatus::stopped);
  EXPECT_EQ(files_in(out), earlier);

  run_into(out, file, longer, true);
  run_into(folder / "whole", file, longer);
  expect_same_results(folder / "whole", out);
  EXPECT_EQ(names_in(out / "fields_frames"), names_in(folder / "whole/fields_frames"));
}

TEST(Reruns, OfAnotherCaseMoveTheEarlierResultsAside) {
  const ScratchFolder folder;
  run_into(folder / "out", folder.write("first.toml", small_case));
  const auto earlier = files_in(folder / "out");
  run_into(folder / "out", folder.write("second.toml", small_case), {"monitor=[{type = 'energy'}]"});
  EXPECT_EQ(files_in(folder / "out/earlier/first"), earlier);
  EXPECT_FALSE(fs::exists(folder / "out/p.csv"));
}

TEST(Reruns, NeverMixWhateverTheirOrder) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", small_case), out = folder / "out";
  fs::create_directories(out / "f0_frames");
  folder.write("out/notes.csv", "mine");
  folder.write("out/f0_frames/picture.png", "mine");

  std::mt19937 random(1);
  std::map<std::string, std::string> whole;
  for (int run = 0; run < 30; ++run) {
    const std::string table = fmt::format("t{}", random() % 3), series = fmt::format("f{}", random() % 3);
    const std::size_t steps = 4 + random() % 4, fate = run == 0 ? 0 : random() % 4;
    Overrides overrides{"monitor[0].name=" + table, "monitor[1].name=" + series, "monitor[1].every=1e-12",
                        fmt::format("solver.steps={}", steps)};
    fs::remove_all(out / "checkpoints");
    if (fate == 1) {
      overrides.emplace_back("initial.E[2]=3e38");
      EXPECT_THROW(run_into(out, file, overrides), SharedError);
    } else if (fate > 1) {
      overrides.emplace_back("checkpoint.wall_time_limit=1e-9");
      EXPECT_EQ(run_into(out, file, overrides), ExitStatus::stopped);
      overrides.pop_back();
    }
    if (fate == 1 || fate == 2) {
      ASSERT_EQ(files_in(out), whole) << run;
      continue;
    }
    run_into(out, file, overrides, fate == 3);
    whole = files_in(out);
    EXPECT_EQ(read_csv(out / (table + ".csv")).at("time_s").size(), steps + 1);
    // The user's two, the run's own five, its table, and a series with two files for each frame.
    const auto is_current = [](const auto& entry) { return !entry.first.starts_with("earlier/"); };
    ASSERT_EQ(std::count_if(whole.begin(), whole.end(), is_current), 2 + 5 + 1 + 1 + 2 * (steps + 1)) << run;
    EXPECT_FALSE(fs::exists(out / "unfinished"));
  }
}

TEST(Reruns, OfAStudyReplaceAllItsRunsOrNone) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", small_case), out = folder / "out";
  const auto study = [&](std::vector<int> orders, Overrides overrides, bool resumes = false) {
    overrides.emplace_back("solver.end_time=5 ns");
    Log log;
    return study_orders({{file, out, overrides, resumes}, std::move(orders)}, Communicator::world(), log)
        .status;
  };
  ASSERT_EQ(study({1, 2, 3}, {}), ExitStatus::done);
  const auto earlier = files_in(out);

  // Only the highest order has a node where this is not finite.
  const std::string trap = "initial.E[2]=abs(x - 0.17267) < 1e-4 && y < 1e-4 && z < 1e-4 ? sqrt(-1) : 2";
  EXPECT_THAT(input_error_of([&] { study({2, 3, 4}, {trap}); }), HasSubstr("not finite"));
  EXPECT_TRUE(fs::exists(out / "unfinished/order_3/summary.json"));
  EXPECT_EQ(files_in(out), earlier);

  ASSERT_EQ(study({2, 3, 4}, {"monitor[0].name=q", "checkpoint.wall_time_limit=1e-9"}), ExitStatus::stopped);
  EXPECT_EQ(files_in(out), earlier);
  ASSERT_EQ(study({2, 3, 4}, {"monitor[0].name=q"}, true), ExitStatus::done);
  EXPECT_THAT(names_in(out),
              UnorderedElementsAre("convergence.json", "order_2", "order_3", "order_4", "earlier"));
  EXPECT_EQ(names_in(out / "order_2"), names_in(out / "order_4"));
}

TEST(Reruns, KeepWhatTheyDoNotReplace) {
  const ScratchFolder folder;
  const fs::path file = folder.write("c.toml", small_case), out = folder / "";
  folder.write(".lock", "mine");
  run_into(out, file);
  folder.write("p.csv", "mine");
  const std::string edited = content_of(out / "case.toml") + "# mine\n";
  folder.write("case.toml", edited);
  for (const char* name : {"monitor[0].name=q", "monitor[0].name=r", "monitor[0].name=r"}) {
    run_into(out, file, {name});
  }
  EXPECT_EQ(content_of(out / ".lock"), "mine");
  EXPECT_EQ(content_of(out / "case.toml"), edited);
  EXPECT_EQ(content_of(out / "earlier/c/p.csv"), "mine");
  EXPECT_THAT(names_in(out / "earlier"), UnorderedElementsAre("c", "c.2"));
  EXPECT_THAT(names_in(out / "earlier/c.2"), UnorderedElementsAre("q.csv"));
}

TEST(Reruns, TellCasesOfOneNameApartAndFollowOneThatMoves) {
  const ScratchFolder folder;
  for (const char* name : {"x", "y"}) fs::create_directory(folder / name);
  run_into(folder / "x/out", folder.write("x/c.toml", small_case));
  fs::rename(folder / "x", folder / "z");
  const fs::path out = folder / "z/out";
  run_into(out, folder / "z/c.toml");
  const auto earlier = files_in(out);
  EXPECT_FALSE(fs::exists(out / "earlier"));
  run_into(out, folder.write("y/c.toml", small_case));
  EXPECT_EQ(files_in(out / "earlier/c"), earlier);
}

TEST(Reruns, KnowAFolderWithoutAManifestByItsSavedCase) {
  const ScratchFolder folder;
  const fs::path file = folder.write("c.toml", small_case), out = folder / "out";
  run_into(out, file);
  fs::remove(out / ".manifest.json");
  folder.write("out/case.toml", "# The case as curlew ran it.\n" + small_case);
  const auto earlier = files_in(out);
  run_into(out, file, {"monitor[0].name=q"});
  EXPECT_FALSE(fs::exists(out / "p.csv"));
  EXPECT_EQ(files_in(out / "earlier/case"), earlier);
}

TEST(Reruns, ThatCannotPutAResultInItsPlaceLoseNothing) {
  const ScratchFolder folder;
  const fs::path file = folder.write("c.toml", small_case), out = folder / "out";
  run_into(out, file);
  folder.write("out/f_frames", "mine");
  const auto earlier = files_in(out);
  EXPECT_THAT(input_error_of([&] { run_into(out, file, {"monitor[1].name=f"}); }), HasSubstr("f_frames"));

  // The obstacle may come while the run is under way.
  run_into(folder / "new", file, {"monitor[1].name=f"});
  const auto later = files_in(folder / "new");
  const InputGuard inputs(load_case(file, {}, Communicator::world()));
  const Manifest next = Manifest::read(folder / "new").value();
  {
    Log log;
    Handover handover(out, inputs, log);
    handover.make_way("", Manifest::read(out), next);
    EXPECT_THROW(handover.move_in(folder / "new", "", next), Error);
  }
  EXPECT_EQ(files_in(out), earlier);
  EXPECT_EQ(files_in(folder / "new"), later);
}

TEST(Reruns, WriteLinkedFramesWhereTheLinkLeads) {
  const ScratchFolder folder;
  const fs::path file = folder.write("c.toml", small_case), out = folder / "out", far = folder / "far";
  for (const fs::path& each : {out, far}) fs::create_directory(each);
  fs::create_directory_symlink(far, out / "fields_frames");
  run_into(out, file);
  const auto frames = names_in(far), names = names_in(out);
  EXPECT_EQ(run_into(out, file, {"checkpoint.wall_time_limit=1e-9"}), ExitStatus::stopped);
  EXPECT_TRUE(fs::equivalent(out / "unfinished/fields_frames", far / "unfinished"));
  run_into(out, file, {}, true);
  fs::remove_all(out / "checkpoints");
  EXPECT_EQ(names_in(far), frames);
  EXPECT_EQ(names_in(out), names);
}

TEST(Reruns, OfAStudySpareOtherCasesAndRunsMadeByHand) {
  const ScratchFolder folder;
  const fs::path out = folder / "out";
  const auto study = [&](const char* name, std::vector<int> orders) {
    Log log;
    study_orders({{folder.write(name, small_case), out, {"solver.end_time=2 ns"}}, std::move(orders)},
                 Communicator::world(), log);
  };
  study("first.toml", {1, 2, 3});
  const auto first = files_in(out);
  run_into(out / "order_6", folder / "first.toml");
  const auto by_hand = files_in(out / "order_6");
  for (int again = 0; again < 2; ++again) study("second.toml", {2, 3, 4});
  EXPECT_EQ(files_in(out / "order_6"), by_hand);
  EXPECT_EQ(files_in(out / "earlier/first"), first);
  EXPECT_THAT(names_in(out / "earlier"), UnorderedElementsAre("first"));
  EXPECT_THAT(names_in(out), UnorderedElementsAre("convergence.json", "order_2", "order_3", "order_4",
                                                  "order_6", "earlier"));
}

TEST(Forecasts, MeasureTheDiskThatFramesAreLinkedTo) {
  const ScratchFolder folder;
  const fs::path far = "/dev/shm";
  if (!fs::is_directory(far) || fs::space(far).capacity == fs::space(folder / "").capacity) {
    GTEST_SKIP() << "there is no second disk";
  }
  fs::create_directory_symlink(far, folder / "fields_frames");
  const CaseSettings settings = parse_case(small_case, "case.toml", {"monitor[1].every=1 ns"});
  const RunSize size{.elements = 1e12, .duration = 1e-7, .step = 1e-9};
  EXPECT_THAT(DiskRoom(settings, size, folder / "").shortage().value_or(""),
              HasSubstr("fields_frames\" has"));
}

TEST(Forecasts, RefuseAtOnceWhatNoDiskHolds) {
  const ScratchFolder folder;
  if (fs::space(folder / "").available > 10'000'000'000'000) GTEST_SKIP() << "this disk may hold it";
  const auto expect = [&](const std::string& text, const Overrides& overrides, const std::string& message) {
    EXPECT_THAT([&] { run_into(folder / "out", folder.write("case.toml", text), overrides); },
                testing::ThrowsMessage<SharedError>(testing::ContainsRegex(message)));
    EXPECT_FALSE(fs::exists(folder / "out"));
  };
  expect(small_case,
         {"solver.steps=1e9", "solver.order=8", "mesh.box.cells=[5, 5, 5]", "monitor[1].every=1 fs"},
         R"(too little room on the disk.* is for "fields". Ask for a longer "every")");

  std::string beams = "swim.max_path = 1\n", in_a_mesh = small_case + "\n";
  for (int set = 0; set < 100; ++set) {
    const std::string beam = fmt::format(
        "[[particles]]\nname = 'b{}'\nspecies = 'e-'\ncount = 1e9\nposition = [0.5, 0.4, 0.3]\n"
        "momentum = [0, 0, 1e6]\n",
        set);
    beams += beam;
    in_a_mesh += beam + "current = 1\n";
  }
  expect(beams, {}, "too little room on the disk.* Ask for fewer particles");
  expect(in_a_mesh, {}, "too little memory");
  expect(water_case, {"clusters[0].count=1e9"}, R"(too little memory.* fewer clusters, since "water")");
}

const std::string ringing_case = R"(
    mesh.box = { min = [0, 0, 0], max = [1, 1.1, 1.2], cells = [1, 1, 1] }
    solver = { order = 4, backend = "cpu" }
    material = [{ regions = "box", conductivity = 1e-12 }]
    source = [{ type = "dipole", position = [0.3, 0.4, 0.45], direction = [1, 1, 1], band = [1e7, 4e8] }]
    monitor = [{ type = "energy", every = "100 ns" }])";

TEST(Convergence, ThatIsNotReachedKeepsTheCheckpointsToGoOnFrom) {
  const ScratchFolder folder;
  const fs::path file = folder.write("case.toml", ringing_case), out = folder / "out";
  CaseSettings settings = load_case(file, {}, Communicator::world());
  settings.checkpoint.first_automatic = 0;
  Log log;
  ASSERT_EQ(run_case(settings, out, false, Stopwatch(), Communicator::world(), log).status,
            ExitStatus::unconverged);
  const double end = number_in_summary(out, "time_step_s") * number_in_summary(out, "steps");
  EXPECT_EQ(run_into(out, file, {fmt::format("solver.end_time={}", 1.01 * end)}, true), ExitStatus::done);
  EXPECT_GT(number_in_summary(out, "resumed_from_step"), 0);
}

TEST(Convergence, ThatIsNotReachedStillGivesAStudyItsTable) {
  const ScratchFolder folder;
  Log log;
  const OrderStudy study = study_orders(
      {{folder.write("case.toml", ringing_case), folder / "out"}, {2, 3, 4}}, Communicator::world(), log);
  EXPECT_EQ(study.status, ExitStatus::unconverged);
  EXPECT_THAT(study.report, HasSubstr("energy"));
  EXPECT_TRUE(fs::exists(folder / "out/convergence.json"));
}

TEST(Convergence, ThatIsNotReachedIsNoFinishedRun) {
  const ScratchFolder folder;
  folder.write("case.toml", ringing_case);
  const ProgramResult result = run_program(1, {"run", "case.toml"}, folder);
  EXPECT_EQ(result.status, 4) << result.messages;
  EXPECT_THAT(result.messages, testing::Not(HasSubstr("finished")));
  EXPECT_THAT(content_of(folder / "case.out/summary.json"), HasSubstr(R"("status": "unconverged")"));
  EXPECT_THAT(content_of(folder / "case.out/report.html"), HasSubstr("gave up before"));
}

}  // namespace
}  // namespace curlew::test

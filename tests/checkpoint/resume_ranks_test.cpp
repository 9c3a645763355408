#include <fmt/format.h>

#include <numbers>

#include "mesh/topology/bend.hpp"
#include "support/cluster_cases.hpp"
#include "support/guides.hpp"
#include "support/narrow_lines.hpp"
#include "support/runs.hpp"
#include "support/same_results.hpp"
#include "support/stripline.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;
using Overrides = std::vector<std::string>;

using Resume = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Resume);

Overrides operator+(Overrides all, const std::string& one_more) {
  all.push_back(one_more);
  return all;
}

/// One case, run whole and in pieces.
class Trial {
 public:
  Trial(const std::string& text, Overrides overrides) : Trial(std::move(overrides)) {
    file_ = folder_.write("case.toml", text);
  }
  explicit Trial(Overrides overrides = {}) : overrides_(std::move(overrides)) {}

  const ScratchFolder& folder() const { return folder_; }
  fs::path out() const { return folder_ / "out"; }
  double summary(const std::string& key) const { return number_in_summary(out(), key); }

  std::vector<std::string> resume(int ranks, Backend backend, const Overrides& more = {}) const {
    return run(ranks, backend, more, out());
  }

  /// Each piece takes a step or two.
  void stop_and_go(Backend backend) const {
    for (const int ranks : {3, 7, 1}) {
      resume(ranks, ranks == 7 ? Backend::cpu : backend, {"checkpoint.wall_time_limit=1e-9"});
      EXPECT_THAT(content_of(out() / "summary.json"), HasSubstr("stopped"));
    }
  }

  void adopt_checkpoints_of(const fs::path& stored) const {
    Communicator::world().on_root([&] {
      fs::create_directories(out());
      fs::copy(stored / "checkpoints", out() / "checkpoints");
    });
  }

  void drop_newest_checkpoint() const {
    Communicator::world().barrier();
    Communicator::world().on_root([&] { fs::remove(checkpoints_in(out()).back()); });
  }

  void expect_as_unbroken(const Overrides& more = {}, double tolerance = 1e-10) const {
    EXPECT_GT(summary("resumed_from_step"), 0);
    run(1, Backend::cpu, more, folder_ / "whole");
    EXPECT_EQ(summary("steps"), number_in_summary(folder_ / "whole", "steps"));
    if (Communicator::world().is_root()) expect_same_results(folder_ / "whole", out(), tolerance);
  }

 private:
  std::vector<std::string> run(int ranks, Backend backend, const Overrides& more, const fs::path& to) const {
    Overrides all = overrides_ + backend_override(backend);
    all.insert(all.end(), more.begin(), more.end());
    return run_on(ranks, {file_, to, all, true});
  }

  ScratchFolder folder_;
  fs::path file_ = case_with_everything();
  Overrides overrides_;
};

TEST_P(Resume, HoldsEveryKindOfStateOnAnyRanksAndBackend) {
  const Trial trial;
  trial.stop_and_go(GetParam());
  trial.resume(2, GetParam(), {"checkpoint.every_steps=130", "solver.pipeline=split"});
  EXPECT_EQ(checkpoints_in(trial.out()).size(), 2);
  trial.drop_newest_checkpoint();
  trial.resume(5, GetParam());
  EXPECT_EQ(trial.summary("resumed_from_step"), 130);
  trial.expect_as_unbroken();
}

TEST_P(Resume, KeepsTheEdgeCorrection) {
  const Trial trial(R"(
    mesh.file = "strip.msh"
    solver = { order = 2, precision = "double", steps = 40 }
    boundary = [{ surfaces = 10, type = "pec" }]
    initial = { E = ["0", "sin(z / 4) * y", "0"] }
    monitor = [{ type = "energy" }])",
                    {});
  trial.folder().write("strip.msh", as_msh(Stripline{}(), std::identity{}));
  trial.stop_and_go(GetParam());
  trial.resume(2, GetParam());
  trial.expect_as_unbroken();
}

TEST_P(Resume, TakesMoreSteps) {
  const Trial trial({"swim.tolerance=1"});  // or else the particles' sub-steps adapt to the length of the run
  trial.resume(2, GetParam(), {"solver.steps=101", "checkpoint={}"});
  trial.resume(3, GetParam());
  EXPECT_EQ(trial.summary("resumed_from_step"), 101);
  trial.expect_as_unbroken();
}

TEST_P(Resume, LandsOnALaterEndTimeAndKeepsGaussLaw) {
  const Trial trial({"checkpoint={}"});
  for (const double end : {2e-8, 2.5e-8, 3e-8}) {
    trial.resume(2, GetParam(), {fmt::format("solver.end_time={}", end)});
    const std::vector<double> times = read_csv(trial.out() / "energy.csv").at("time_s");
    EXPECT_EQ(times.back(), end);
    EXPECT_EQ(times.size(), std::lround(end / 1e-9) + 1);
    EXPECT_TRUE(std::adjacent_find(times.begin(), times.end(), std::greater_equal()) == times.end());
    EXPECT_LT(trial.summary("gauss_law_error"), 1e-10);
  }
}

TEST_P(Resume, GivesTheExactModeAfterAShortLastStep) {
  const Trial trial(content_of(source_folder() / "examples/box_mode.toml"), {"checkpoint={}"});
  trial.resume(1, GetParam(), {"solver.end_time=1e-9"});
  trial.resume(2, GetParam(), {"solver.end_time=2.345e-9"});
  using std::numbers::pi;
  EXPECT_NEAR(read_csv(trial.out() / "probe.csv").at("Ez_V_per_m").back(),
              std::sin(0.4 * pi) * std::sin(0.3 * pi) * std::cos(std::sqrt(2) * pi * si::c0 * 2.345e-9),
              1e-4);
}

TEST_P(Resume, KnowsWhichPortIsDrivenAndItsTimeLevels) {
  const ScratchFolder meshes;
  const Mesh guide = bent(plugged_guide(), 1, [](const Point& at) {
    return Point{at.x, at.y, at.z > 5 && at.z < 15 ? 5.5 : at.z};
  });
  const Trial trial(
      plug_case,
      {fmt::format("mesh.file='{}'", meshes.write("guide.msh", Model(guide).text).string()), "solver.order=1",
       "solver.precision=double", "solver.stepping=local", "solver.batch=1", "material[1].conductivity=0.05",
       "monitor[0].frequencies=5", "monitor[1]={type = 'probe', position = [5, 5, 12]}"});
  trial.stop_and_go(GetParam());
  trial.resume(2, GetParam(), {"checkpoint.every_steps=200"});
  EXPECT_GT(trial.summary("time_levels"), 1);
  trial.drop_newest_checkpoint();
  trial.resume(3, GetParam(), {"checkpoint={}"});
  EXPECT_GT(trial.summary("resumed_from_step"), 0.6 * trial.summary("steps"));
  trial.expect_as_unbroken({}, 1e-9);

  trial.resume(1, GetParam());  // it has ended, and only writes its results again
  EXPECT_EQ(trial.summary("resumed_from_step"), trial.summary("steps"));
  trial.expect_as_unbroken({}, 1e-9);
}

const std::string ringing_case = R"(
  mesh.box = { min = [0, 0, 0], max = [1, 1.1, 1.2], cells = [2, 2, 2] }
  solver = { order = 2, precision = "double", end_time = "150 ns" }
  material = [{ regions = "box", conductivity = 1e-4 }]
  source = [{ type = "dipole", position = [0.3, 0.4, 0.45], direction = [1, 1, 1], band = [1e8, 2.2e8] }]
  monitor = [{ type = "resonances" }])";

TEST_P(Resume, KeepsWhatResonancesHaveHeard) {
  const Trial trial(ringing_case, {});
  trial.resume(2, GetParam(), {"checkpoint.every_steps=100"});
  trial.drop_newest_checkpoint();
  trial.resume(3, GetParam());
  trial.expect_as_unbroken({}, 1e-6);
  EXPECT_EQ(read_csv(trial.out() / "resonances.csv").at("Q").size(), 3);
}

TEST_P(Resume, MovesTheWindowOfASine) {
  const Trial trial(ringing_case, {"source[0].frequency=1e8", "monitor[0].type=spectrum"});
  trial.resume(2, GetParam(), {"solver.steps=150", "checkpoint={}"});
  EXPECT_THAT(input_error_of([&] { trial.resume(7, GetParam(), {"solver.steps=153"}); }),
              HasSubstr("sums its sine anew"));
  trial.resume(3, GetParam(), {"solver.steps=400"});
  trial.expect_as_unbroken({"solver.steps=400"});
}

TEST(Checkpoints, OfInitialFieldsResumeWithoutAWarning) {
  const Trial trial(R"(mesh.box = { min = [0, 0, 0], max = [1, 1, 1], cells = [2, 2, 2] }
                       initial.E = [0, 0, "x * y"])",
                    {"solver.order=1"});
  trial.resume(2, Backend::cpu, {"solver.steps=5", "checkpoint={}"});
  EXPECT_THAT(trial.resume(1, Backend::cpu, {"solver.steps=9"}), testing::IsEmpty());
  trial.resume(1, Backend::cpu, {"solver.steps=9"});
  EXPECT_EQ(trial.summary("resumed_from_step"), 9) << "a resumed run saves its end too";
}

TEST_P(Resume, ServesClustersWithoutAMesh) {
  const Trial trial(water_case, {"clusters[0].count=20", "swim.end_time=1 ps", "solver.precision=double"});
  trial.stop_and_go(GetParam());
  trial.resume(2, GetParam(), {"checkpoint.every_steps=300"});
  trial.drop_newest_checkpoint();
  trial.resume(5, GetParam());
  EXPECT_GT(trial.summary("resumed_from_step"), 250);
  run_on(1, {trial.folder() / "case.toml",
             trial.folder() / "whole",
             {"clusters[0].count=20", "swim.end_time=1 ps", "solver.precision=double",
              backend_override(GetParam())}});
  if (Communicator::world().is_root()) expect_same_results(trial.folder() / "whole", trial.out(), 1e-6);
}

TEST_P(Resume, ServesSwimsAndTalliesWithoutAMesh) {
  const Trial trial(R"(
    solver.precision = "double"
    applied_field = [{ B = [0, 0, 1] }]
    swim.max_path = 0.3
    particles = [
      { name = "many", species = "pi+", count = 30000, position = [0, 0, 0], momentum = [1e8, 0, 0], momentum_spread = [5e7, 5e7, 5e7] },
      { name = "few", file = "few.csv", species = "e-", trajectories = true }]
    tally = [
      { name = "swum", particles = "many", grid = { min = [-1, -1, -1], max = [1, 1, 1], cells = [8, 8, 8] } },
      { name = "read", tracks = "tracks.csv", grid = { min = [0, 0, 0], max = [1, 1, 1], cells = [4, 2, 1] } }])",
                    {});
  trial.folder().write("few.csv", "x_m,y_m,z_m,px_eV,py_eV,pz_eV\n0,0,0,1e7,0,0\n0,0,0,0,2e7,1e7\n");
  std::string rows = "history,x0,y0,z0,x1,y1,z1\n";
  for (int i = 0; i < 300'000; ++i) {
    rows += fmt::format("{},0.1,0.1,0.1,0.{},0.{},0.5\n", i / 3, i % 977, i % 991);
  }
  trial.folder().write("tracks.csv", rows);

  int pieces = 0;
  do {
    trial.resume(pieces == 1 ? 3 : 1, GetParam(), {"checkpoint.wall_time_limit=1e-9"});
    ASSERT_LT(++pieces, 30);
    if (pieces == 1) {
      EXPECT_THAT(input_error_of([&] { trial.resume(7, GetParam(), {"swim.end_time=1"}); }),
                  HasSubstr("another end_time"));
    }
  } while (content_of(trial.out() / "summary.json").find("stopped") != std::string::npos);
  EXPECT_GT(pieces, 3);
  EXPECT_EQ(trial.summary("resumed_from_step"), 130'002);
  run_on(2, {trial.folder() / "case.toml", trial.folder() / "whole", {backend_override(GetParam())}});
  if (Communicator::world().is_root()) expect_same_results(trial.folder() / "whole", trial.out(), 0);
}

TEST_P(Resume, OpensACheckpointOfFormatOne) {
  const fs::path stored = case_with_everything().parent_path() / "version_1";
  const Trial trial;
  trial.adopt_checkpoints_of(stored);
  trial.resume(3, GetParam());
  EXPECT_EQ(trial.summary("resumed_from_step"), 130);
  if (!Communicator::world().is_root()) return;
  expect_same_results(stored, trial.out(), 1e-10, {"field_J"});
  // Release 0.1 left the poles' energy out.
  const std::vector<double> without_poles = read_csv(stored / "energy.csv").at("field_J");
  const std::vector<double> joules = read_csv(trial.out() / "energy.csv").at("field_J");
  ASSERT_EQ(joules.size(), without_poles.size());
  EXPECT_NEAR(joules[1] / without_poles[1], 1, 1e-12);
  EXPECT_THAT(joules.back() / without_poles.back(), testing::AllOf(testing::Gt(1), testing::Lt(2)));
}

TEST_P(Resume, OpensCheckpointsOfTheLaterFormats) {
  for (const char* version : {"version_2", "version_3"}) {
    const fs::path stored = case_with_everything().parent_path() / version;
    const Trial trial;
    trial.adopt_checkpoints_of(stored);
    trial.resume(3, GetParam());
    EXPECT_EQ(trial.summary("resumed_from_step"), 130);
    if (Communicator::world().is_root()) expect_same_results(stored, trial.out(), 1e-10);
  }
}

TEST_P(Resume, GoesOnWithAStoredEdgeCorrection) {
  const fs::path inputs = case_with_everything().parent_path(), stored = inputs / "version_2_fin";
  const Trial trial(content_of(inputs / "fin.toml"), {});
  trial.folder().write("fin.msh", content_of(inputs / "fin.msh"));
  trial.adopt_checkpoints_of(stored);
  trial.resume(3, GetParam());
  EXPECT_EQ(trial.summary("resumed_from_step"), 25);
  if (Communicator::world().is_root()) expect_same_results(stored, trial.out(), 1e-10);
}

TEST(Checkpoints, SayWhatHasChanged) {
  const Trial trial;
  trial.resume(2, Backend::cpu, {"solver.steps=120", "checkpoint={}"});
  const auto refusal = [&](const std::string& change) {
    return input_error_of([&] { trial.resume(7, Backend::cpu, {change}); });
  };
  const fs::path inputs = case_with_everything().parent_path();
  const auto edited = [&](const std::string& name, const std::string& from, const std::string& to) {
    std::string text = content_of(inputs / name);
    return fmt::format("'{}'",
                       trial.folder().write(name, text.replace(text.find(from), from.size(), to)).string());
  };

  EXPECT_THAT(refusal("material[0].poles[1].strength=1.5"),
              HasSubstr("material[0].poles[1].strength was 1, and is now 1.5"));
  EXPECT_THAT(refusal("solver.order=3"), HasSubstr("solver.order was 2, and is now left at its default"));
  EXPECT_THAT(refusal("particles[1].file=" + edited("late.csv", "30,20", "31,20")),
              HasSubstr("particles[1].file, which is"));
  EXPECT_THAT(refusal("mesh.file=" + edited("open_slab.msh", "0.5 0.45", "0.5 0.46")),
              HasSubstr("nodes of the mesh have moved"));
  EXPECT_THAT(refusal("solver.steps=119"), HasSubstr("ends before that"));
  EXPECT_THAT(input_error_of([&] {
                run_on(7, {case_with_everything(), trial.out(), {}});
              }),
              HasSubstr("--resume"));
  EXPECT_EQ(checkpoints_in(trial.out()).size(), 1);

  // Files may move, and a default may be spelled out.
  trial.resume(1, Backend::cpu,
               {"solver.steps=121", "length_unit=m", "mesh.file=" + edited("open_slab.msh", "\n", "\r\n"),
                "particles[1].file=" + edited("late.csv", "x", "x")});
  EXPECT_EQ(trial.summary("resumed_from_step"), 120);
}

TEST(Checkpoints, ThatAreDamagedGiveWayToTheOneBefore) {
  const Trial trial({"checkpoint.every_steps=110", "solver.steps=120"});
  trial.resume(1, Backend::cpu);
  const fs::path newest = trial.out() / "checkpoints/step_000000120.h5";
  const std::size_t size = fs::file_size(newest);
  for (const std::size_t place : {std::size_t{0}, std::size_t{60}, size / 3, size / 2, size}) {
    std::string bytes = content_of(newest);
    place == size ? bytes.resize(size / 2) : void(bytes.replace(place, 4096, 4096, 'x'));
    Communicator::world().barrier();
    trial.folder().write("out/checkpoints/step_000000120.h5", bytes);
    EXPECT_THAT(trial.resume(7, Backend::cpu), testing::Contains(HasSubstr("step_000000120.h5 is damaged")))
        << place;
    EXPECT_EQ(trial.summary("resumed_from_step"), 110);
    EXPECT_TRUE(fs::exists(newest.string() + ".damaged"));
  }
  trial.expect_as_unbroken();
}

TEST_P(Resume, GoesOnInTheMiddleOfARingDown) {
  const NarrowLines slab{{{7e9, 2e4, 0.3}}};
  Trial trial(
      slab.with_s_parameters(),
      {"mesh.file=slab.msh", "solver.precision=double", "solver.order=2", "checkpoint.every_steps=50",
       "monitor[1]={ type = 'spectrum', name = 'volume', frequencies = [7e9] }", "monitor[0].drive=[1]"});
  trial.folder().write("slab.msh", Model(NarrowLines::mesh()).text);
  trial.resume(3, GetParam());
  trial.drop_newest_checkpoint();
  trial.resume(2, GetParam());
  trial.expect_as_unbroken({}, 1e-7);
}

}  // namespace
}  // namespace curlew::test

// A batch of turns gives the results of single runs, on any ranks, and across a checkpoint.
#include <fmt/format.h>

#include "curlew/results.hpp"
#include "io/tables/touchstone.hpp"
#include "support/coupled_cases.hpp"
#include "support/guides.hpp"
#include "support/port_array.hpp"
#include "support/rig.hpp"
#include "support/runs.hpp"
#include "support/same_results.hpp"

namespace curlew::test {
namespace {

using Overrides = std::vector<std::string>;

using Batches = OnEachBackend;
CURLEW_ON_EACH_BACKEND(Batches);

/// The array, with a monitor for each way of reading the fields.
std::string watched_array() {
  std::string text = port_array_case;
  text.insert(text.rfind(']'),
              R"(, { type = "energy", every = "5 ns" }, { type = "port", port = 2, every = "5 ns" },
      { type = "probe", position = [3.6, 1.4, 2.3], every = "5 ns" }, { type = "fields" }, { type = "spectrum", frequencies = 1 })");
  return text;
}

/// The first two ports ring this line more than the third does, so their turns last longer.
constexpr const char* sharp_line =
    "material[3].poles=[{ type = 'lorentz', strength = 5, frequency = 2.5e7, damping = 5e5 }]";

std::vector<double> entries_of(const fs::path& touchstone, int ports) {
  std::vector<double> values;
  for (const io::NetworkPoint& point : io::read_touchstone(touchstone, ports)) {
    for (const Complex entry : point.scattering) values.insert(values.end(), {entry.real(), entry.imag()});
  }
  return values;
}

void expect_same_array(const fs::path& single, const fs::path& batched, double tolerance = 1e-10) {
  if (!Communicator::world().is_root()) return;
  ASSERT_EQ(entries_of(single / "s.s3p", 3).size(), 4 * 18);
  EXPECT_LT(relative_difference(entries_of(single / "s.s3p", 3), entries_of(batched / "s.s3p", 3)),
            tolerance);
  expect_same_results(single, batched, 10 * tolerance);
}

TEST_P(Batches, GiveTheResultsOfSingleTurns) {
  const auto expect_same = [&](const Overrides& scheme, const std::string& batch, int ranks) {
    Overrides alone = scheme, together = scheme;
    alone.emplace_back("solver.batch=1");
    together.insert(together.end(), {"solver.batch=" + batch, "solver.groups=1"});
    const Outcome single(port_array(), watched_array(), GetParam(), alone);
    const Outcome batched(port_array(), watched_array(), GetParam(), together, ranks);
    expect_same_array(single.file(""), batched.file(""));
    EXPECT_EQ(batched.summary("/batch"), std::stoi(batch));
    EXPECT_LT(batched.summary("/steps"), single.summary("/steps"));
    EXPECT_NEAR(
        batched.summary("/results/s/truncation_error") / single.summary("/results/s/truncation_error"), 1,
        1e-3);
    return batched.summary("/time_levels");
  };
  EXPECT_GT(expect_same({"solver.stepping=local", "solver.end_time=2e-7"}, "3", 3), 1);
  expect_same({"solver.stepping=global", "solver.pipeline=split", "solver.end_time=2e-7"}, "2", 2);
  expect_same({"solver.stepping=global", "solver.integrator=lsrk54", "solver.end_time=2e-7",
               "boundary[2].surfaces=['zmin', 'zmax']", "boundary[2].type=periodic"},
              "3", 1);
}

TEST_P(Batches, CarryTheMemoryOfEachGuidesTermination) {
  const auto entries = [&](const std::string& batch, int ranks) {
    const Outcome run(plugged_guide(), plug_case, GetParam(),
                      {"solver.order=2", "solver.precision=double", "material[2].permittivity=1.2", batch},
                      ranks);
    return entries_of(run.file("plug.s2p"), 2);
  };
  const std::vector<double> single = entries("solver.batch=1", 1);
  ASSERT_EQ(single.size(), 43 * 8);
  EXPECT_LT(relative_difference(single, entries("solver.batch=2", 1)), 1e-10);
  EXPECT_LT(relative_difference(single, entries("solver.batch=2", 7)), 1e-10);
}

TEST_P(Batches, LetEachTurnEndByItselfAndResume) {
  const Outcome single(port_array(), watched_array(), GetParam(), {sharp_line, "solver.batch=1"});
  const auto end_of = [&](const std::string& name) {
    return std::llround(single.table(name)["time_s"].back() / single.summary("/time_step_s"));
  };
  const auto [soonest, latest] =
      std::minmax({end_of("energy"), end_of("energy_port2"), end_of("energy_port3")});
  ASSERT_LT(soonest + 1, latest);

  const ScratchFolder folder;
  folder.write("model.msh", Model(port_array()).text);
  const fs::path file = folder.write("case.toml", watched_array());
  // Each runs to its end, and then again from the last checkpoint but one.
  const auto resumed_step = [&](int batch, std::int64_t every_steps) {
    const fs::path out = folder / std::to_string(batch);
    const RunRequest request{
        file,
        out,
        {sharp_line, "mesh.file=" + (folder / "model.msh").string(), fmt::format("solver.batch={}", batch),
         backend_override(GetParam()), fmt::format("checkpoint.every_steps={}", every_steps)},
        true};
    run_on(1, request);
    expect_same_array(single.file(""), out);
    // Other ranks add up in another order, and the fit of the ring-down magnifies that round-off.
    for (const auto& [ranks, tolerance] : {std::pair{1, 1e-10}, {2, 1e-7}}) {
      Communicator::world().on_root([&] { fs::remove(checkpoints_in(out).back()); });
      run_on(ranks, request);
      expect_same_array(single.file(""), out, tolerance);
    }
    EXPECT_THAT(content_of(out / "report.html"), testing::HasSubstr("element_port2"));
    return number_in_summary(out, "resumed_from_step");
  };
  EXPECT_GT(resumed_step(3, soonest + 1), soonest);  // one column has ended by then
  EXPECT_GT(resumed_step(2, soonest / 3), latest);   // in the second pass
}

using GroupsOfRanks = OnEachBackend;
CURLEW_ON_EACH_BACKEND(GroupsOfRanks);

TEST_P(GroupsOfRanks, GiveTheResultsOfSingleTurns) {
  const Overrides both{sharp_line, "solver.stepping=global"};
  const Outcome single(port_array(), watched_array(), GetParam(), {both[0], both[1], "solver.batch=1"});
  // With two groups, a column or a whole group is idle at some time.
  for (const auto& [ranks, groups, batch] : {std::array{3, 3, 1}, {2, 2, 1}, {4, 2, 2}}) {
    const Outcome shared(
        port_array(), watched_array(), GetParam(),
        {both[0], both[1], fmt::format("solver.groups={}", groups), fmt::format("solver.batch={}", batch)},
        ranks);
    expect_same_array(single.file(""), shared.file(""), ranks == groups ? 1e-10 : 1e-7);
    EXPECT_EQ(shared.summary("/groups"), groups);
    for (const char* result : {"element", "element_port2", "element_port3", "beam"}) {
      const std::string key = fmt::format("/results/{}/directivity/0", result);
      EXPECT_NEAR(shared.summary(key) / single.summary(key), 1, 1e-6) << result;
      EXPECT_THAT(content_of(shared.file("report.html")), testing::HasSubstr(result));
    }
  }
}

TEST_P(GroupsOfRanks, ResumeInAnyGroupingAndOnAnyTransport) {
  const Overrides both{sharp_line, "solver.stepping=global"};
  const Outcome single(port_array(), watched_array(), GetParam(), {both[0], both[1], "solver.batch=1"});
  const ScratchFolder folder;
  folder.write("model.msh", Model(port_array()).text);
  const fs::path file = folder.write("case.toml", watched_array());
  // The last checkpoint but one lies in the second pass, or after one of three columns has ended.
  const double first_turn = single.table("energy")["time_s"].back() / single.summary("/time_step_s");
  for (const auto& [batch, share] : {std::pair{1, 0.2}, {2, 0.95}}) {
    const fs::path out = folder / std::to_string(batch);
    const auto run = [&, batch = batch, share = share](int ranks, int groups, const std::string& halo) {
      run_on(ranks,
             {file,
              out,
              {both[0], both[1], "mesh.file=" + (folder / "model.msh").string(), backend_override(GetParam()),
               fmt::format("solver.batch={}", batch), fmt::format("solver.groups={}", groups),
               "solver.halo=" + halo, fmt::format("checkpoint.every_steps={:.0f}", share * first_turn)},
              true});
      expect_same_array(single.file(""), out, 1e-7);
    };
    run(4, 2, "host");
    for (const auto& [ranks, groups] : {std::pair{1, 1}, {2, 2}, {batch + 1, batch + 1}, {3, 1}}) {
      Communicator::world().on_root([&] { fs::remove(checkpoints_in(out).back()); });
      run(ranks, groups, groups == 1 ? "peer" : "auto");
      EXPECT_GT(number_in_summary(out, "resumed_from_step"), 0);
    }
  }
}

// An order study compares its runs result by result, and may group their ranks differently.
TEST(Groups, LeaveTheResultsInTheirOrder) {
  const ScratchFolder folder;
  folder.write("model.msh", Model(port_array()).text);
  const fs::path file = folder.write("case.toml", watched_array());
  const Communicator world = Communicator::world();
  const Communicator three = world.split(world.rank() < 3 ? 0 : 1);
  const auto names_with = [&](const std::string& groups) {
    Log log;
    const RunRequest request{
        file,
        folder / groups,
        {"mesh.file=" + (folder / "model.msh").string(), "solver.end_time=2e-7", "solver.groups=" + groups}};
    std::vector<std::string> names;
    for (const Dataset& result : run_case(request, three, log).results) names.push_back(result.name);
    return names;
  };
  if (world.rank() >= 3) return;
  const std::vector<std::string> plain = names_with("1"), grouped = names_with("3");
  if (!world.is_root()) return;
  EXPECT_EQ(plain.at(0), "s");
  EXPECT_EQ(grouped, plain);
}

TEST(ImpossibleGroups, AreRefused) {
  const ScratchFolder folder;
  folder.write("model.msh", Model(port_array()).text);
  const fs::path file = folder.write("case.toml", port_array_case);
  for (const char* groups : {"solver.groups=2", "solver.groups=7"}) {
    const RunRequest request{file, folder / "out", {"mesh.file=" + (folder / "model.msh").string(), groups}};
    EXPECT_THAT(input_error_of([&] { run_on(7, request); }),
                testing::HasSubstr("must divide the 7 ranks evenly, and cannot outnumber the 3 turns"));
  }
}

TEST(SomePorts, GiveTheLibraryTheirColumnsOfS) {
  const Outcome run(plugged_guide(), plug_case, Backend::cpu, {"solver.order=1", "monitor[0].drive=[2]"});
  const Results results(run.file(""));
  EXPECT_EQ(results.s_parameter("plug", 1, 2).at(5).imag(), run.table("plug")["S12_imag"].at(5));
  EXPECT_THAT(input_error_of([&] { results.s_parameter("plug", 2, 1); }),
              testing::HasSubstr("port 1 was not driven"));
}

}  // namespace
}  // namespace curlew::test

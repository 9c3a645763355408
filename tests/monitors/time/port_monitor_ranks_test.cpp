// The voltage and current of ports on a matched parallel-plate line, whose impedance is that of vacuum.
#include "core/constants.hpp"
#include "studies/order_study.hpp"
#include "support/coupled_cases.hpp"
#include "support/runs.hpp"
#include "support/same_results.hpp"
#include "support/worst.hpp"

namespace curlew::test {
namespace {

using testing::HasSubstr;

constexpr const char* line = R"toml(
  length_unit = "mm"
  mesh.box = { min = [0, 0, 0], max = [2, 2, 12], cells = [1, 1, 6] }
  solver = { order = 3, precision = "double", end_time = "0.5 ns" }
  boundary = [{ surfaces = ["xmin", "xmax"], type = "pmc" }]
  port = [{ type = "lumped", surface = "zmin", resistance = 376.730313 },
          { type = "lumped", surface = "zmax", resistance = 376.730313 }]
  source = [{ type = "port", port = 1, power = 2, waveform = "exp(-((t - 2e-10) / 4e-11)^2)" }]
  monitor = [{ type = "port", name = "near" }, { type = "port", name = "far", port = 2, every = "10 ps" }])toml";

class PortMonitors : public OnEachBackend {
 protected:
  RunRequest request(const std::string& out, std::vector<std::string> overrides = {}) const {
    overrides.push_back(backend_override(GetParam()));
    return {file_, folder_ / out, overrides};
  }

  ScratchFolder folder_;
  fs::path file_ = folder_.write("line.toml", line);
};
CURLEW_ON_EACH_BACKEND(PortMonitors);

/// `sign` is that of the current into the mesh.
double error_of_the_trace(const fs::path& file, double delay, double sign, double ohms = si::z0) {
  Columns trace = read_csv(file);
  EXPECT_GT(trace["time_s"].size(), 40);
  const double peak = std::sqrt(2 * ohms * 2);
  Worst error;
  for (std::size_t i = 0; i < trace["time_s"].size(); ++i) {
    const double exact = std::exp(-std::pow((trace["time_s"][i] - delay - 2e-10) / 4e-11, 2));
    error.note(trace["voltage_V"][i] / peak - exact);
    error.note(trace["current_A"][i] * ohms / peak - sign * exact);
  }
  return error.shown_as("error of the trace");
}

TEST_P(PortMonitors, FollowAPulseAlongALineAndArePlotted) {
  run_on(3, request("out"));
  EXPECT_LT(error_of_the_trace(folder_ / "out/near.csv", 0, 1), 1e-4);
  EXPECT_LT(error_of_the_trace(folder_ / "out/far.csv", 0.012 / si::c0, -1), 1e-4);
  const std::string page = content_of(folder_ / "out/report.html");
  EXPECT_EQ(occurrences(page, R"(aria-label="voltage")"), 2);
  EXPECT_EQ(occurrences(page, R"(aria-label="current")"), 2);
}

TEST_P(PortMonitors, GiveTheVoltsAndAmperesOfATemLine) {
  run_on(
      2,
      request(
          "out",
          {"mesh.box.max=[8, 2, 12]",
           R"(port=[{ type = "waveguide", surface = "zmin" }, { type = "waveguide", surface = "zmax" }])"}));
  EXPECT_LT(error_of_the_trace(folder_ / "out/near.csv", 0, 1, si::z0 / 4), 1e-4);
  EXPECT_LT(error_of_the_trace(folder_ / "out/far.csv", 0.012 / si::c0, -1, si::z0 / 4), 1e-4);
}

TEST_P(PortMonitors, GoOnFromACheckpointOnOtherRanks) {
  run_on(1, request("whole"));
  RunRequest piece = request("pieces", {"checkpoint.wall_time_limit=1e-9"});
  piece.resumes = true;
  for (const int ranks : {2, 1}) run_on(ranks, piece);
  EXPECT_THAT(content_of(folder_ / "pieces/summary.json"), HasSubstr("stopped"));
  piece.overrides = request("pieces").overrides;
  run_on(3, piece);
  EXPECT_GT(number_in_summary(folder_ / "pieces", "resumed_from_step"), 0);
  expect_same_results(folder_ / "whole", folder_ / "pieces");
}

TEST_P(PortMonitors, AreComparedBetweenOrders) {
  Log log;
  const OrderStudy study = study_orders({request("study"), {1, 2, 3}}, Communicator::world(), log);
  EXPECT_EQ(study.status, ExitStatus::done);
  if (!Communicator::world().is_root()) return;
  EXPECT_EQ(occurrences(study.report, "voltage_V"), 2) << study.report;
  EXPECT_EQ(occurrences(study.report, "current_A"), 2);
}

TEST_P(PortMonitors, NeedAPortThatIsThere) {
  EXPECT_THAT(input_error_of([&] { run_on(7, request("out", {"monitor[1].port=3"})); }),
              HasSubstr("monitor[1].port"));
}

}  // namespace
}  // namespace curlew::test

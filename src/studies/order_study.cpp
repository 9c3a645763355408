#include "studies/order_study.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "element/node_counts.hpp"
#include "results/error_bar_report.hpp"
#include "simulation/case_requirements.hpp"
#include "studies/study_folder.hpp"

namespace curlew::studies {
namespace {

namespace fs = std::filesystem;

std::vector<int> choose_orders(const std::vector<int>& given, int own) {
  if (given.empty()) {
    const int middle = std::clamp(own, element::lowest_order + 1, element::highest_order - 1);
    return {middle - 1, middle, middle + 1};
  }
  const std::set<int> sorted(given.begin(), given.end());
  if (sorted.size() < 3) {
    throw InputError(Origin{fmt::format("--orders {}", fmt::join(given, ","))},
                     "it takes three orders to see whether the changes fall. Give some such as 2,3,4.");
  }
  return {sorted.begin(), sorted.end()};
}

void check_case(const simulation::CaseSettings& settings) {
  const Origin file{settings.file.string()};
  if (!settings.mesh) {
    throw InputError(
        file, R"(a case without a mesh has no order. Run it with a smaller "tolerance" under [swim].)");
  }
  if (settings.solver.length.steps) {
    throw InputError(
        settings.solver.length.origin,
        R"(each order has a step of its own, so the runs would end at different times. Give "end_time".)");
  }
  if (!any_requires(settings, &config::Requirements::is_comparable)) {
    throw InputError(file,
                     R"(it has no result to compare, and frames are not. Add a monitor, such as a "probe".)");
  }
}

/// Time series are interpolated for the comparison, so they get a row at every step.
std::vector<std::string> overrides_for(int order, double seconds_spent,
                                       const simulation::CaseSettings& settings,
                                       std::vector<std::string> overrides) {
  overrides.push_back(fmt::format("solver.order={}", order));
  if (const std::optional<double> limit = settings.checkpoint.wall_time_limit) {
    overrides.push_back(fmt::format("checkpoint.wall_time_limit={}", std::max(*limit - seconds_spent, 1e-9)));
  }
  for (std::size_t i = 0; i < settings.monitors.size(); ++i) {
    const monitors::MonitorRecipe& monitor = settings.monitors[i];
    if (monitor.settings.every && monitor.requirements({}).is_comparable) {
      overrides.push_back(fmt::format("monitor[{}].every=1e-30", i));
    }
  }
  return overrides;
}

}  // namespace

OrderStudy study_orders(const ConvergeRequest& request, const parallel::Communicator& ranks, Log& log) {
  const Stopwatch clock;
  const RunRequest& given = request.run;
  const simulation::CaseSettings settings = simulation::load_case(given.case_file, given.overrides, ranks);
  const std::vector<int> orders = ranks.make_together([&] {
    check_case(settings);
    return choose_orders(request.orders, settings.solver.order);
  });
  const fs::path folder =
      given.output_folder.empty() ? given.case_file.stem().concat(".converge") : given.output_folder;

  std::optional<StudyFolder> study_folder;
  ranks.on_root([&] { study_folder.emplace(settings, folder, orders); });

  OrderStudy study{ExitStatus::done};
  std::vector<std::vector<results::ResultCurve>> runs;
  for (const int order : orders) {
    std::string workplace = ranks.is_root() ? study_folder->workplace(order) : "";
    ranks.broadcast(workplace);
    const Stopwatch run_clock;
    simulation::CaseSettings own = simulation::load_case(
        given.case_file, overrides_for(order, ranks.max(clock.seconds()), settings, given.overrides), ranks);
    own.checkpoint.outlast_the_run = true;  // or a resumed study would do its long runs again
    Log run_log = log.afresh();
    const RunOutcome outcome = run_case(own, workplace, given.resumes, run_clock, ranks, run_log);
    const ExitStatus status = outcome.status;
    if (status == ExitStatus::stopped) return {status};
    if (status != ExitStatus::done) study.status = status;
    ranks.on_root([&] {
      study_folder->note_a_run();
      runs.push_back(curves_of(outcome.results));
    });
  }

  ranks.on_root([&] {
    const std::vector<results::ErrorBar> bars = results::error_bars(orders, runs);
    const std::string json = results::as_json(orders, bars);
    const bool gave_up = study.status == ExitStatus::unconverged;
    study_folder->publish(json, gave_up, log);
    if (gave_up) log.warn("a run gave up, so the errors leave out what a later end_time would change.");
    point_out_doubts(bars, log);
    study.report = request.as_json ? json : results::as_table(orders, bars);
  });
  return study;
}

}  // namespace curlew::studies

#include "studies/order_study.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "element/node_counts.hpp"
#include "io/files/files.hpp"
#include "results/error_bar_report.hpp"
#include "results/summary_file.hpp"
#include "simulation/case_requirements.hpp"
#include "simulation/storage/handover.hpp"

namespace curlew::studies {
namespace {

namespace fs = std::filesystem;

std::vector<int> choose_orders(const std::vector<int>& given, int own) {
  if (given.empty()) {
    const int middle = std::clamp(own, element::lowest_order + 1, element::highest_order - 1);
    return {middle - 1, middle, middle + 1};
  }
  const std::set<int> sorted(given.begin(), given.end());
  const Origin origin{fmt::format("--orders {}", fmt::join(given, ","))};
  if (*sorted.begin() < element::lowest_order || *sorted.rbegin() > element::highest_order) {
    throw InputError(origin,
                     fmt::format("orders go from {} to {}.", element::lowest_order, element::highest_order));
  }
  if (sorted.size() < 3) {
    throw InputError(origin,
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

constexpr const char* study_name = "convergence.json";

fs::path place_of(int order) { return fmt::format("order_{}", order); }

/// None if the report is missing or damaged.
std::vector<int> orders_listed_in(const fs::path& report) {
  if (!fs::is_regular_file(report)) return {};
  try {
    return results::Json::parse(io::read_file(report, Origin{report.string()}))
        .at("orders")
        .get<std::vector<int>>();
  } catch (const results::Json::exception&) {
    return {};
  }
}

/// The folder of an order study, with a subfolder for each run. An earlier study stays complete until this
/// one is. For one rank only.
class StudyFolder {
 public:
  /// It changes no file.
  StudyFolder(const simulation::CaseSettings& settings, fs::path path, std::vector<int> orders)
      : inputs_(settings),
        path_(std::move(path)),
        workplace_(path_),
        orders_(std::move(orders)),
        earlier_orders_(orders_listed_in(path_ / study_name)),
        keeps_checkpoints_(settings.checkpoint.is_given) {
    inputs_.protect(path_, study_name);
    // A run must work in place if its folder has a checkpoint to resume from, or an input to protect.
    const bool must_run_in_place = std::ranges::any_of(orders_, [&](int order) {
      const fs::path run = path_ / place_of(order), checkpoints = simulation::Checkpoints::folder_within(run);
      return (fs::exists(checkpoints) && !fs::is_empty(checkpoints)) || inputs_.find_within(run) != nullptr;
    });
    if (!must_run_in_place && fs::exists(path_ / study_name)) workplace_ = simulation::staging_folder(path_);
  }

  /// Where the run at this order is to write.
  fs::path workplace(int order) const { return workplace_ / place_of(order); }

  /// Removes the workplace's report, which a newly finished run has made stale.
  void note_a_run() const { fs::remove(workplace_ / study_name); }

  /// Puts the runs in their places, moves the earlier study's other orders aside, and saves the report. If a
  /// run gave up, the checkpoints stay, so that the study can go on to a later end.
  void publish(const std::string& report, bool gave_up, Log& log) const {
    const simulation::Manifest own = simulation::Manifest::read(workplace(orders_.front())).value();
    const std::optional<simulation::Manifest> earlier =
        earlier_orders_.empty() ? std::nullopt
                                : simulation::manifest_in(path_ / place_of(earlier_orders_.front()));
    simulation::Handover handover(path_, inputs_, log);
    earlier && earlier->case_file != own.case_file ? handover.keep("", study_name, *earlier)
                                                   : handover.replace("", study_name);
    for (const int order : earlier_orders_) {
      if (std::count(orders_.begin(), orders_.end(), order) > 0) continue;
      handover.make_way(place_of(order), simulation::manifest_in(path_ / place_of(order)), {});
    }
    for (const int order : workplace_ == path_ ? std::vector<int>{} : orders_) {
      const simulation::Manifest run = simulation::Manifest::read(workplace(order)).value();
      handover.make_way(place_of(order), simulation::manifest_in(path_ / place_of(order)), run);
      handover.move_in(workplace(order), place_of(order), run);
    }
    io::write_file(path_ / study_name, report);
    handover.commit();

    for (const int order : earlier_orders_) rmdir((path_ / place_of(order)).c_str());
    for (const int order : orders_) {
      if (!keeps_checkpoints_ && !gave_up) simulation::Checkpoints::remove_all_in(workplace(order));
      if (workplace_ == path_) continue;
      if (const fs::path checkpoints = simulation::Checkpoints::folder_within(workplace(order));
          fs::exists(checkpoints)) {
        fs::rename(checkpoints, simulation::Checkpoints::folder_within(path_ / place_of(order)));
      }
    }
    if (workplace_ == path_) return;
    for (int order = element::lowest_order; order <= element::highest_order; ++order) clear_staged(order);
    rmdir(workplace_.c_str());
  }

 private:
  /// Clears away what unfinished studies have left of the run at this order.
  void clear_staged(int order) const {
    const fs::path run = workplace(order);
    if (inputs_.find_within(run) != nullptr) return;
    const simulation::Manifest manifest = simulation::Manifest::read(run).value_or(simulation::Manifest{});
    for (const std::string& result : manifest.results) simulation::remove_result(run, result);
    fs::remove(run / simulation::Manifest::file_name);
    fs::remove_all(simulation::earlier_folder(run));
    rmdir(run.c_str());
  }

  simulation::InputGuard inputs_;
  fs::path path_, workplace_;
  std::vector<int> orders_, earlier_orders_;
  bool keeps_checkpoints_;
};

}  // namespace

OrderStudy study_orders(const ConvergeRequest& request, const parallel::Communicator& ranks, Log& log) {
  const Stopwatch clock;
  const RunRequest& given = request.run;
  const auto parsed = [&, text = given.case_text(ranks)](const std::vector<std::string>& overrides) {
    return ranks.make_together([&] { return simulation::parse_case(text, given.case_file, overrides); });
  };
  const simulation::CaseSettings settings = parsed(given.overrides);
  const std::vector<int> orders = ranks.make_together([&] {
    check_case(settings);
    return choose_orders(request.orders, settings.solver.order);
  });
  const fs::path folder =
      given.output_folder.empty() ? given.case_file.stem().concat(".converge") : given.output_folder;

  std::optional<StudyFolder> study_folder;
  ranks.on_root([&] { study_folder.emplace(settings, folder, orders); });

  OrderStudy study{ExitStatus::done};
  bool gave_up = false;
  std::vector<std::vector<results::ResultCurve>> runs;
  for (const int order : orders) {
    std::string workplace = ranks.is_root() ? study_folder->workplace(order) : "";
    ranks.broadcast(workplace);
    const Stopwatch run_clock;
    simulation::CaseSettings own =
        parsed(overrides_for(order, ranks.max(clock.seconds()), settings, given.overrides));
    own.checkpoint.outlast_the_run = true;  // or a resumed study would do its long runs again
    // Each order is solved once, and on the same mesh.
    own.solver.accuracy.reset();
    own.mesh = settings.mesh;
    Log run_log = log.afresh();
    const RunOutcome outcome = run_case(own, workplace, given.resumes, run_clock, ranks, run_log);
    const ExitStatus status = outcome.status;
    if (status == ExitStatus::stopped) return {status};
    if (status != ExitStatus::done) study.status = status;
    gave_up = gave_up || outcome.gave_up;
    ranks.on_root([&] {
      study_folder->note_a_run();
      runs.push_back(curves_of(outcome.results));
    });
  }

  ranks.on_root([&] {
    const std::vector<results::ErrorBar> bars = results::error_bars(orders, runs);
    const std::string json = results::as_json(orders, bars);
    study_folder->publish(json, gave_up, log);
    if (gave_up) log.warn("a run gave up, so the errors leave out what a later end_time would change.");
    point_out_doubts(bars, log);
    study.report = request.as_json ? json : results::as_table(orders, bars);
  });
  return study;
}

}  // namespace curlew::studies

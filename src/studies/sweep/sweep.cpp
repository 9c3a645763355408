#include "studies/sweep/sweep.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "curlew/version.hpp"
#include "parallel/gather.hpp"
#include "report/report.hpp"
#include "results/summary_file.hpp"
#include "simulation/model/placement.hpp"
#include "simulation/stop_signals.hpp"
#include "studies/refinement_state.hpp"
#include "studies/sweep/sweep_report.hpp"

namespace curlew::studies {
namespace {

namespace fs = std::filesystem;
using results::Json;

constexpr const char* record_name = ".sweep.json";

/// Empty if it is missing or damaged.
Json record_in(const fs::path& folder) {
  if (!fs::is_regular_file(folder / record_name)) return Json::object();
  const Json record =
      Json::parse(io::read_file(folder / record_name, Origin{folder.string()}), nullptr, false);
  return record.is_object() ? record : Json::object();
}

bool has_the_input_of(const Json& record, const simulation::CaseSettings& settings) {
  return record.contains("case") && record.contains("inputs") &&
         record["inputs"] == Json(checksums_of_inputs(settings, true)) &&
         simulation::has_same_keys(record["case"], settings);
}

/// A run may be resumed with another end, or with its default order spelt out, but a finished one does not
/// stand for it.
Json end_of(const simulation::CaseSettings& settings) {
  return {settings.solver.length.end_time.value_or(-1), settings.solver.length.steps.value_or(-1),
          settings.solver.is_order_given};
}

Json largest_error_in(const Json& summary) {
  Json largest;
  for (const Json& result : summary.value("results", Json::object())) {
    largest = std::max(largest, result.value("estimated_error", Json()));
  }
  return largest;
}

class Sweep {
 public:
  Sweep(const SweepRequest& request, const parallel::Communicator& ranks, Log& log)
      : given_(request.run),
        folder_(given_.output_folder.empty() ? given_.case_file.stem().concat(".sweep")
                                             : given_.output_folder),
        ranks_(ranks),
        log_(log),
        text_(given_.case_text(ranks)),
        plan_(ranks.make_together([&] {
          const auto [table, names] = simulation::parameters_in(text_, given_.case_file, given_.overrides);
          return SweepPlan(request.over, names, table);
        })) {}

  ExitStatus run() {
    std::vector<int> pending;
    ranks_.on_root([&] { pending = prepare(); });
    pending = gathered(ranks_, pending);
    const int groups = std::clamp(static_cast<int>(pending.size()), 1, ranks_.size());
    log_.info(fmt::format("sweep: {}, of which {} are to do{}",
                          counted(std::ssize(plan_.points), "run", "runs"), pending.size(),
                          groups > 1 ? fmt::format(", {} at a time", groups) : ""));
    const simulation::CaseSettings first = ranks_.make_together([&] { return settings_at(0); });
    seat_ = simulation::take_seat(first.solver.backend, ranks_);
    const int group = ranks_.rank() * groups / ranks_.size();
    const parallel::Communicator own = ranks_.split(group);
    bool was_stopped = false;
    ranks_.in_subsets([&] {
      for (int i = group; i < std::ssize(pending) && !was_stopped; i += groups) {
        was_stopped = run_point(pending[i], own) == ExitStatus::stopped;
      }
    });
    ExitStatus status = ExitStatus::done;
    ranks_.on_root([&] { status = conclude(first); });
    return ranks_.all_gather(status).front();
  }

 private:
  simulation::CaseSettings settings_at(std::size_t point) const {
    std::vector<std::string> overrides = given_.overrides;
    std::ranges::copy(plan_.points[point].overrides, std::back_inserter(overrides));
    return simulation::parse_case(text_, given_.case_file, overrides);
  }

  /// On the root. Reads every point's case, so that a bad value is refused before any run. Returns those to
  /// do.
  std::vector<int> prepare() {
    if (fs::exists(folder_ / results::summary_name) || fs::is_regular_file(folder_)) {
      throw InputError(Origin{"--out " + folder_.string()},
                       "this is a file, or holds the results of a single run. Choose another name.");
    }
    io::check_writable(folder_);
    std::vector<int> pending;
    for (int point = 0; point < std::ssize(plan_.points); ++point) {
      const simulation::CaseSettings settings = settings_at(point);
      for (const std::string_view own :
           {report::report_name, report::figures_name, std::string_view(sweep_table_name)}) {
        simulation::InputGuard(settings).protect(folder_, std::string(own));
      }
      const fs::path place = folder_ / plan_.points[point].folder;
      const Json record = record_in(place);
      const bool is_whole = simulation::OutputFolder::has_whole_results(place);
      if (!is_whole || record.value("status", "") != "finished" || !has_the_input_of(record, settings) ||
          record.value("end", Json()) != end_of(settings)) {
        pending.push_back(point);
      }
    }
    io::create_folder(folder_);
    lock_.emplace(folder_).take();
    for (const int point : pending) begin_record(point);
    return pending;
  }

  /// The checkpoints of a run with other input are of no more use.
  void begin_record(int point) const {
    const simulation::CaseSettings settings = settings_at(point);
    const fs::path place = folder_ / plan_.points[point].folder;
    if (const Json earlier = record_in(place); !earlier.empty() && !has_the_input_of(earlier, settings)) {
      simulation::Checkpoints::remove_all_in(place);
      RefinementState::remove(place);
    }
    io::create_folder(place);
    io::write_file(place / record_name, results::text_of({{"case", settings.as_run},
                                                          {"end", end_of(settings)},
                                                          {"inputs", checksums_of_inputs(settings, true)}}));
  }

  ExitStatus run_point(int point, const parallel::Communicator& ranks) {
    simulation::CaseSettings settings = ranks.make_together([&] { return settings_at(point); });
    std::optional<double>& limit = settings.checkpoint.wall_time_limit;
    const double spent = ranks.max(clock_.seconds());
    if (ranks.max(simulation::StopSignals::received()) > 0 || spent >= limit.value_or(INFINITY)) {
      return ExitStatus::stopped;
    }
    if (limit) *limit -= spent;
    settings.solver.seat = seat_;

    const fs::path place = folder_ / plan_.points[point].folder;
    log_.info("sweep: running " + plan_.points[point].folder);
    const bool resumes = ranks.max(fs::exists(simulation::Checkpoints::folder_within(place)) ? 1 : 0) == 1;
    Log log = log_.afresh();
    RunOutcome outcome{ExitStatus::failed};
    std::optional<std::string> error;
    try {
      outcome = run_case(settings, place, resumes, Stopwatch(), ranks, log);
    } catch (const parallel::SharedError& failure) {
      error = failure.what();
      outcome.status = failure.status();
    }
    ranks.on_root([&] {
      Json record = record_in(place);
      record["status"] = word_for(outcome.status);
      record["exit_status"] = outcome.status;
      record["warnings"] = log.warnings();
      if (error) record["error"] = *error;
      if (!error && outcome.status != ExitStatus::stopped) {
        record["curves"] = curves_for_a_sweep(outcome.results);
        record["estimated_error"] = largest_error_in(results::read_summary(place));
      }
      io::write_file(place / record_name, results::text_of(record));
    });
    return outcome.status;
  }

  /// On the root. A stop outweighs a failure, since the sweep can go on from it.
  ExitStatus conclude(const simulation::CaseSettings& settings) const {
    const auto weight_of = [](ExitStatus status) {
      return status == ExitStatus::stopped       ? 3
             : status == ExitStatus::unconverged ? 1
             : status == ExitStatus::done        ? 0
                                                 : 2;
    };
    ExitStatus status = ExitStatus::done;
    std::vector<Json> records;
    std::vector<std::string> warnings;
    for (const SweepPoint& point : plan_.points) {
      const Json& record = records.emplace_back(record_in(folder_ / point.folder));
      status = std::ranges::max(status, record.value("exit_status", ExitStatus::stopped), {}, weight_of);
      for (const std::string warning : record.value("warnings", Json::array())) {
        warnings.push_back(fmt::format("{}: {}", point.folder, warning));
      }
      if (!record.contains("error")) continue;
      log_.error(
          warnings.emplace_back(fmt::format("{}: {}", point.folder, record["error"].get<std::string>())));
    }
    write_sweep_report(plan_, records, settings,
                       {{"status", word_for(status)},
                        {"version", version()},
                        {"ranks", ranks_.size()},
                        {"wall_s", clock_.seconds()},
                        {"warnings", warnings}},
                       folder_, log_);
    log_.info(
        status == ExitStatus::stopped
            ? fmt::format("sweep: stopped. The same command goes on with the rest, in {}", folder_.string())
            : fmt::format("sweep: {}. The report is in {}", word_for(status), folder_.string()));
    return status;
  }

  Stopwatch clock_;
  simulation::StopSignals signals_;
  const RunRequest& given_;
  fs::path folder_;
  const parallel::Communicator& ranks_;
  Log& log_;
  std::string text_;
  SweepPlan plan_;
  std::optional<simulation::FolderLock> lock_;  // on the root
  simulation::Seat seat_{};
};

}  // namespace

ExitStatus run_sweep(const SweepRequest& request, const parallel::Communicator& ranks, Log& log) {
  return Sweep(request, ranks, log).run();
}

}  // namespace curlew::studies

#include "studies/study.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "curlew/version.hpp"
#include "report/report.hpp"
#include "results/summary_file.hpp"

namespace curlew::studies {

std::string_view word_for(ExitStatus status) {
  switch (status) {
    case ExitStatus::done: return "finished";
    case ExitStatus::stopped: return "stopped";
    case ExitStatus::unconverged: return "unconverged";
    default: return "failed";
  }
}

namespace {

std::vector<results::Dataset> results_in(const std::filesystem::path& folder, const Study& study) {
  std::vector<results::Dataset> results = study.results();
  for (results::Dataset& result : results) result.folder = folder;
  return results;
}

}  // namespace

RunOutcome conduct(Study& study, const simulation::CaseSettings& settings, simulation::RunStorage& storage,
                   const Stopwatch& clock, const parallel::Communicator& ranks, Log& log) {
  ExitStatus status = ExitStatus::failed;
  std::optional<std::string> error;
  const auto write_summary = [&] {
    results::Json summary{{"status", word_for(status)},
                          {"version", version()},
                          {"backend", name_of(study.backend(), device::backend_names)},
                          {"ranks", ranks.size()},
                          {"wall_s", clock.seconds()},
                          {"warnings", log.warnings()},
                          {"resumed_from_step", storage.checkpoints().resumed_step()}};
    study.add_to(summary);
    if (error) summary["error"] = *error;
    results::save_summary(storage.workplace(), summary);
    return summary;
  };

  if (!storage.has_begun()) storage.claim(ranks.make_together([&] { return study.size(); }));
  try {
    status = study.run(storage);
  } catch (const parallel::SharedError& shared) {
    if (!storage.has_begun()) throw;
    error = shared.what();
    status = shared.status();
  } catch (const std::exception& own) {
    // A device fault, which only this rank knows of, and which is about to abort all ranks.
    error = parallel::as_error(own).what();
    if (storage.has_begun()) write_summary();
    throw;
  }

  try {
    ranks.on_root([&] {
      report::write_report({settings.file.stem(), settings.as_run, write_summary(),
                            results_in(storage.workplace(), study), study.chapters()},
                           storage.workplace(), log);
    });
  } catch (const parallel::SharedError&) {
    if (!error) throw;  // the first cause says more
  }
  if (error) throw parallel::SharedError(*error, status);

  const bool gave_up = status == ExitStatus::unconverged && study.was_cut_short();
  if (status != ExitStatus::stopped) storage.finish(gave_up);
  return {status, results_in(storage.workplace(), study), study.steps(),
          status == ExitStatus::stopped ? storage.schedule().reason_to_stop()
                                        : study.describe_effort(clock.seconds()),
          gave_up};
}

}  // namespace curlew::studies

#include "studies/run.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "curlew/version.hpp"
#include "mesh/read/gmsh_sources.hpp"
#include "simulation/model/approximations.hpp"
#include "simulation/stop_signals.hpp"
#include "studies/adaptive_run.hpp"
#include "studies/tracking.hpp"
#include "studies/transient.hpp"

namespace curlew::studies {
namespace {

RunOutcome run_once(const simulation::CaseSettings& settings, const std::filesystem::path& folder,
                    bool resumes, const Stopwatch& clock, const parallel::Communicator& ranks, Log& log) {
  simulation::RunStorage storage(settings, folder, resumes, clock, ranks, log);
  if (!settings.mesh) {
    return conduct(*make_tracking_study(settings, storage, ranks, log), settings, storage, clock, ranks, log);
  }

  const simulation::CaseSettings started = settings_to_step(settings, storage.checkpoints());
  TransientStudy study(started, storage.checkpoints(), ranks, log);
  return conduct(study, started, storage, clock, ranks, log);
}

}  // namespace

simulation::CaseSettings settings_to_step(const simulation::CaseSettings& settings,
                                          simulation::Checkpoints& checkpoints) {
  simulation::CaseSettings started =
      checkpoints.resumed() ? as_started(settings, *checkpoints.resumed()) : settings;
  if (auto* const file = std::get_if<mesh::MeshFile>(&started.mesh.value().source);
      file != nullptr && mesh::is_gmsh_model(file->path)) {
    file->meshed = checkpoints.mesh_model(*file, started.mesh->origin);
  }
  return started;
}

std::string last_words_on(const RunOutcome& outcome, const std::string& folder) {
  if (outcome.status == ExitStatus::stopped) {
    return fmt::format("stopped by {} after step {}, with a checkpoint in {}. Go on with --resume.",
                       outcome.effort, outcome.steps, folder);
  }
  if (outcome.gave_up) {
    return fmt::format("gave up after {}. The results in {} have not converged",
                       counted(outcome.steps, "step", "steps"), folder);
  }
  if (outcome.status == ExitStatus::unconverged) {
    return fmt::format("ended{}. The results in {} are not accurate, as the warnings say", outcome.effort,
                       folder);
  }
  return fmt::format("finished{}. The results are in {}", outcome.effort, folder);
}

std::filesystem::path default_folder(const std::filesystem::path& case_file) {
  return case_file.stem().concat(".out");
}

RunOutcome run_case(const RunRequest& request, const parallel::Communicator& ranks, Log& log) {
  const Stopwatch clock;
  const std::string text = request.case_text(ranks);
  return run_case(
      ranks.make_together([&] { return simulation::parse_case(text, request.case_file, request.overrides); }),
      request.output_folder.empty() ? default_folder(request.case_file) : request.output_folder,
      request.resumes, clock, ranks, log);
}

RunOutcome run_case(const simulation::CaseSettings& settings, const std::filesystem::path& folder,
                    bool resumes, const Stopwatch& clock, const parallel::Communicator& ranks, Log& log) {
  log.info(fmt::format("curlew {}: {}, on {}", version(), settings.file.string(),
                       counted(ranks.size(), "rank", "ranks")));

  const simulation::StopSignals signals;  // a signal during the set-up counts too
  const RunOutcome outcome =
      (settings.solver.accuracy ? run_adaptively : run_once)(settings, folder, resumes, clock, ranks, log);
  log.info(last_words_on(outcome, folder.string()));
  return outcome;
}

}  // namespace curlew::studies

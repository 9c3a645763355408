#include "simulation/run.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "curlew/version.hpp"
#include "simulation/output_folder.hpp"
#include "simulation/particle_run.hpp"
#include "simulation/simulation.hpp"

namespace curlew {

ExitStatus run_case(const RunRequest& request, const Communicator& ranks, Log& log) {
  const Stopwatch clock;
  const Case settings = load_case(request.case_file, request.overrides, ranks);
  log.info(fmt::format("curlew {}: {}, on {}", version(), request.case_file.string(),
                       counted(ranks.size(), "rank", "ranks")));
  const std::filesystem::path folder =
      request.output_folder.empty() ? request.case_file.stem().concat(".out") : request.output_folder;
  ranks.on_root([&] {
    refuse_to_overwrite_input(settings, folder);
    if (!std::filesystem::is_regular_file(folder)) return;
    throw InputError(Origin{"--out " + folder.string()},
                     "this is a file, and the results need a folder. Choose another name.");
  });

  Checkpoints checkpoints(settings, folder, request.resumes, ranks, log);
  if (!settings.mesh) return run_particles(settings, request.case_file, checkpoints, clock, ranks, log);

  CheckpointSchedule schedule(settings.checkpoint, clock);  // a signal during the set-up counts too
  Simulation simulation(settings, ranks, log, {}, &checkpoints);
  checkpoints.claim_folder();
  ranks.on_root([&] { prepare_output_folder(folder, request.case_file, settings.as_run); });
  return simulation.run(schedule, clock);
}

}  // namespace curlew

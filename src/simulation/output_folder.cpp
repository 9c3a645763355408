#include "simulation/output_folder.hpp"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/files.hpp"
#include "core/text.hpp"
#include "curlew/version.hpp"
#include "output/vtk_series.hpp"

namespace curlew {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view summary_name = "summary.json";
constexpr std::string_view saved_case_mark = "# The case as curlew ran it.";

/// A user's own case may lie in the output folder under the same name, as with `--out .`.
bool may_replace(const fs::path& path, const fs::path& case_file) {
  if (!fs::exists(path)) return true;
  std::string first_line;
  std::getline(std::ifstream(path), first_line);
  return first_line == saved_case_mark && !fs::equivalent(path, case_file);
}

using Json = nlohmann::ordered_json;

Json start_summary(const std::string& status, Backend backend, int ranks, double wall_seconds,
                   const Log& log) {
  return {{"status", status},      {"version", version()},   {"backend", name_of(backend, backend_names)},
          {"ranks", ranks},        {"wall_s", wall_seconds}, {"warnings", log.warnings()},
          {"resumed_from_step", 0}};
}

void save_summary(const fs::path& folder, const Json& summary) {
  // Names from a mesh file need not be UTF-8.
  write_file(folder / summary_name, summary.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

}  // namespace

void prepare_output_folder(const fs::path& folder, const fs::path& case_file,
                           const std::string& case_as_run) {
  create_folder(folder);
  fs::path saved_case = folder / "case.toml";
  for (int number = 2; !may_replace(saved_case, case_file); ++number) {
    saved_case = folder / fmt::format("case.{}.toml", number);
  }
  write_file(saved_case, fmt::format("{}\n{}", saved_case_mark, case_as_run));
  fs::remove(folder / summary_name);
}

bool would_replace(const fs::path& folder, const fs::path& frames,
                   const std::vector<MonitorSettings>& monitors) {
  return std::any_of(monitors.begin(), monitors.end(), [&](const MonitorSettings& monitor) {
    const bool writes_frames = std::holds_alternative<FieldsSettings>(monitor.kind) ||
                               std::holds_alternative<SpectrumSettings>(monitor.kind);
    return writes_frames && VtkSeries(folder, monitor.name, {}, {}).owns(frames);
  });
}

void write_summary(const fs::path& folder, const Discretisation& space, const RunSummary& run,
                   const Log& log) {
  Json summary = start_summary(run.loop.error ? "failed" : "finished", space.device.backend(),
                               space.ranks.size(), run.wall_seconds, log);
  summary.update({
      {"tetrahedra", space.part.outline.element_count},
      {"order", space.scheme.order},
      {"precision", name_of(space.scheme.precision, precision_names)},
      {"pipeline", name_of(space.scheme.pipeline, pipeline_names)},
      {"steps", run.loop.steps},
      {"stages_per_step", Solver::stages_per_step},
      {"time_step_s", run.grid.step},
      {"stepping_wall_s", run.loop.wall_seconds},
      {"gdof_per_s", run.loop.gdof_per_second},
      {"device_memory_bytes", static_cast<std::int64_t>(run.device_bytes)},
  });
  if (run.loop.error) summary["error"] = *run.loop.error;
  save_summary(folder, summary);
}

void write_summary(const fs::path& folder, const ParticleSummary& run, const Log& log) {
  Json summary = start_summary("finished", run.backend, run.ranks, run.wall_seconds, log);
  summary["precision"] = name_of(run.precision, precision_names);
  for (const ParticleJob& job : run.jobs) {
    Json& entry = summary["results"][job.name];
    std::int64_t count = 0;
    for (const auto& [status, own] : job.statuses) {
      entry["statuses"][status] = own;
      count += own;
    }
    entry.update({{job.items, count}, {"kernel_s", job.kernel_seconds}, {"wall_s", job.wall_seconds}});
    if (job.steps) entry["steps"] = static_cast<std::int64_t>(*job.steps);
  }
  for (const TallyReport& tally : run.tallies) {
    summary["results"][tally.name] = {{"histories", tally.histories},
                                      {"segments", tally.segments},
                                      {"crossings", tally.crossings},
                                      {"cells", tally.cells},
                                      {"species", tally.species},
                                      {"mean_flux_per_m2", tally.mean_flux},
                                      {"summed_flux_per_m2", tally.summed_flux},
                                      {"relative_error", tally.relative_error},
                                      {"kernel_s", tally.kernel_seconds}};
  }
  save_summary(folder, summary);
}

}  // namespace curlew

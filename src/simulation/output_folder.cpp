#include "simulation/output_folder.hpp"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/constants.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "curlew/version.hpp"
#include "output/frame_folder.hpp"
#include "particles/swimmer.hpp"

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
                   std::int64_t resumed_from_step, const Log& log) {
  return {{"status", status},
          {"version", version()},
          {"backend", name_of(backend, backend_names)},
          {"ranks", ranks},
          {"wall_s", wall_seconds},
          {"warnings", log.warnings()},
          {"resumed_from_step", resumed_from_step}};
}

void save_summary(const fs::path& folder, const Json& summary) {
  // Names from a mesh file need not be UTF-8.
  write_file(folder / summary_name, summary.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

bool would_replace(const fs::path& folder, const fs::path& frames,
                   const std::vector<MonitorSettings>& monitors) {
  return std::any_of(monitors.begin(), monitors.end(), [&](const MonitorSettings& monitor) {
    const auto* const modes = monitor.part<ResonancesSettings>();
    const bool writes_frames = (modes != nullptr && modes->saves_fields) ||
                               std::holds_alternative<FieldsSettings>(monitor.kind) ||
                               std::holds_alternative<SpectrumSettings>(monitor.kind) ||
                               std::holds_alternative<FarFieldSettings>(monitor.kind);
    return writes_frames && FrameFolder(folder, monitor.name, "").owns(frames);
  });
}

void refuse_to_overwrite_frames(const Case& settings, const fs::path& folder) {
  std::vector<InputFile> inputs;
  if (const auto* frame = std::get_if<SavedFrame>(&settings.initial)) {
    inputs.push_back({frame->file, frame->origin});
  }
  for (const AppliedFieldSettings& field : settings.applied_fields) {
    if (const auto* mode = std::get_if<ModeSettings>(&field)) inputs.push_back({mode->file, mode->origin});
  }
  for (const InputFile& input : inputs) {
    if (!would_replace(folder, input.path, settings.monitors)) continue;
    throw InputError(input.origin,
                     "this run would write its own frames over these. Choose another folder with --out, or "
                     "rename the monitor.");
  }
}

void add(const TallyReport& tally, Json& summary) {
  Json& entry = summary["results"][tally.name] = {{"histories", tally.histories},
                                                  {"cells", tally.cells},
                                                  {"species", tally.species},
                                                  {"mean_flux_per_m2", tally.mean_flux},
                                                  {"summed_flux_per_m2", tally.summed_flux},
                                                  {"relative_error", tally.relative_error}};
  if (const auto& work = tally.work) {
    entry.update(
        {{"segments", work->segments}, {"crossings", work->crossings}, {"kernel_s", work->kernel_seconds}});
  }
}

void add(const SpectralReport& report, Json& summary) {
  const auto or_null = [](const std::optional<double>& share) { return share ? Json(*share) : Json(); };
  Json& entry = summary["results"][report.name] = {{"truncation_error", report.truncation_error},
                                                   {"power_balance", or_null(report.power_balance)},
                                                   {"reciprocity", or_null(report.reciprocity)},
                                                   {"passivity", or_null(report.passivity)}};
  for (const auto& [key, values] : report.series) entry[key] = values;
}

/// With the keys that a case would give it.
Json describe(const FittedPole& pole) {
  if (pole.kind == FittedPole::Kind::drude) {
    return {{"type", "drude"},
            {"plasma_frequency", std::sqrt(pole.strength) * pole.frequency},
            {"damping", pole.damping}};
  }
  if (pole.kind == FittedPole::Kind::debye) {
    return {
        {"type", "debye"}, {"strength", pole.strength}, {"relaxation_time", 1 / (two_pi * pole.frequency)}};
  }
  return {{"type", "lorentz"},
          {"strength", pole.strength},
          {"frequency", pole.frequency},
          {"damping", pole.damping}};
}

void add(int material, const PoleFit& fit, Json& summary) {
  Json poles = Json::array();
  for (const FittedPole& pole : fit.poles) poles.push_back(describe(pole));
  summary["fitted_materials"].push_back({{"material", material},
                                         {"band_Hz", {fit.band.low, fit.band.high}},
                                         {"largest_error", fit.largest_error},
                                         {"rms_error", fit.typical_error},
                                         {"permittivity", fit.permittivity},
                                         {"poles", poles}});
}

void add(const SetReport& set, Json& summary) {
  Json& entry = summary["results"][set.name] = {
      {"particles", 0}, {"statuses", Json::object()}, {"surfaces", Json::array()}};
  for (const auto& [status, count] : set.statuses) {
    entry["statuses"][name_of(status, swim_status_names)] = count;
    entry["particles"] = entry["particles"].get<std::int64_t>() + count;
  }
  for (const auto& [number, yield] : set.surfaces) {
    entry["surfaces"].push_back({{"number", number},
                                 {"name", yield.name},
                                 {"particles", yield.particles},
                                 {"charge_C", yield.coulombs},
                                 {"energy_J", yield.joules}});
    if (const auto rate = set.repeats_per_second) {
      entry["surfaces"].back().update(
          {{"current_A", *rate * yield.coulombs}, {"power_W", *rate * yield.joules}});
    }
  }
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

void refuse_to_overwrite_input(const Case& settings, const fs::path& folder) {
  refuse_to_overwrite_frames(settings, folder);
  std::vector<InputFile> inputs;
  for (const ParticleSettings& particles : settings.particles) {
    if (const auto* file = std::get_if<fs::path>(&particles.source)) {
      inputs.push_back({*file, particles.origin});
    }
  }
  for (const AppliedFieldSettings& field : settings.applied_fields) {
    if (const auto* map = std::get_if<MapSettings>(&field)) inputs.push_back({map->file, map->origin});
  }
  if (const auto& fit = settings.fit) {
    inputs.insert(inputs.end(), {fit->wires, fit->hits, fit->guesses});
  }
  for (const TallySettings& tally : settings.tallies) {
    if (tally.tracks) inputs.push_back({tally.tracks->path, tally.tracks->origin});
    if (const auto* mesh = std::get_if<MeshSettings>(&tally.cells)) {
      inputs.push_back({std::get<MeshFile>(mesh->source).path, mesh->origin});
    }
  }
  for (const InputFile& input : inputs) {
    for (const std::string& name : result_names(settings)) {
      std::error_code missing;
      if (!fs::equivalent(input.path, folder / (name + ".csv"), missing) &&
          !fs::equivalent(input.path, folder / (name + ".vtu"), missing)) {
        continue;
      }
      throw InputError(input.origin,
                       "this run would write its results over that file. Choose another folder with --out, "
                       "or another name.");
    }
  }
}

void write_summary(const fs::path& folder, const Discretisation& space, const RunSummary& run,
                   const Log& log) {
  Json summary =
      start_summary(run.loop.error         ? "failed"
                    : run.loop.was_stopped ? "stopped"
                                           : "finished",
                    space.device.backend(), space.ranks.size(), run.wall_seconds, run.resumed_from_step, log);
  summary.update({
      {"tetrahedra", space.part.outline.element_count},
      {"order", space.scheme.order},
      {"precision", name_of(space.scheme.precision, precision_names)},
      {"pipeline", name_of(space.scheme.pipeline, pipeline_names)},
      {"steps", run.loop.steps},
      {"integrator", name_of(space.scheme.integrator, integrator_names)},
      {"time_levels", space.part.outline.level_count()},
      {"stages_per_step", Integrator::of(space.scheme.integrator).stage_count()},
      {"time_step_s", run.grid.step},
      {"stepping_wall_s", run.loop.wall_seconds},
      {"gdof_per_s", run.loop.gdof_per_second},
      {"device_memory_bytes", static_cast<std::int64_t>(run.device_bytes)},
  });
  if (run.particles.gauss_law_error) summary["gauss_law_error"] = *run.particles.gauss_law_error;
  for (const auto& [material, fit] : run.fits) add(material, fit, summary);
  for (const SpectralReport& report : run.spectra) add(report, summary);
  for (const SetReport& set : run.particles.sets) add(set, summary);
  for (const TallyReport& tally : run.particles.tallies) add(tally, summary);
  if (run.loop.error) summary["error"] = *run.loop.error;
  save_summary(folder, summary);
}

void write_summary(const fs::path& folder, const ParticleSummary& run, const Log& log) {
  Json summary = start_summary(run.was_stopped ? "stopped" : "finished", run.backend, run.ranks,
                               run.wall_seconds, run.resumed_from_step, log);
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
  for (const TallyReport& tally : run.tallies) add(tally, summary);
  save_summary(folder, summary);
}

}  // namespace curlew

#include "simulation/output_folder.hpp"

#include <fmt/format.h>

#include <fstream>

#include "core/files.hpp"
#include "output/frame_folder.hpp"
#include "report/report.hpp"
#include "results/summary_file.hpp"

namespace curlew {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view saved_case_mark = "# The case as curlew ran it.";

/// A user's own case may lie in the output folder under the same name, as with `--out .`.
bool may_replace(const fs::path& path, const fs::path& case_file) {
  if (!fs::exists(path)) return true;
  std::string first_line;
  std::getline(std::ifstream(path), first_line);
  std::error_code missing;
  return first_line == saved_case_mark && !fs::equivalent(path, case_file, missing);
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

void refuse_to_overwrite_frames(const CaseSettings& settings, const fs::path& folder) {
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

}  // namespace

void prepare_output_folder(const fs::path& folder, const CaseSettings& settings) {
  create_folder(folder);
  fs::path saved_case = folder / "case.toml";
  for (int number = 2; !may_replace(saved_case, settings.file); ++number) {
    saved_case = folder / fmt::format("case.{}.toml", number);
  }
  write_file(saved_case, fmt::format("{}\n{}", saved_case_mark, settings.as_run));
  fs::remove(folder / summary_name);
  fs::remove(folder / report_name);
}

void refuse_to_overwrite_input(const CaseSettings& settings, const fs::path& folder) {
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

}  // namespace curlew

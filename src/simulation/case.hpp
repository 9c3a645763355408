#pragma once

#include <map>

#include "fit/settings.hpp"
#include "mesh/shapes/model_settings.hpp"
#include "monitors/monitor_case.hpp"
#include "particles/clusters/cluster_settings.hpp"
#include "particles/settings.hpp"
#include "simulation/run_settings.hpp"
#include "tally/settings.hpp"

namespace curlew::simulation {

/// Where the results take the electrodes' field at its local value.
struct StaticUses {
  std::vector<Point> probes;
  std::vector<particles::WallEmitter> emitters;
};

/// A case file: typed, checked, and in SI.
struct CaseSettings {
  std::filesystem::path file;
  double length_unit;  ///< in metres; only reports need it, since all else is converted
  std::uint64_t seed;
  std::optional<mesh::MeshSettings> mesh;           ///< without one, particles see the applied fields alone
  std::optional<mesh::model::ModelSettings> model;  ///< from which that mesh is made, if curlew makes it
  std::optional<io::InputFile> partition;
  SolverSettings solver;
  CheckpointSettings checkpoint;
  em::EmSettings em;
  StaticUses static_uses;
  std::vector<monitors::MonitorRecipe> monitors;
  std::vector<particles::AppliedFieldSettings> applied_fields;
  std::vector<particles::ParticleSettings> particles;
  std::vector<particles::ProcessMaker> processes;
  std::vector<particles::ScreensSettings> screens;
  std::optional<particles::MultipactingSettings> multipacting;
  particles::SwimSettings swim;
  std::optional<fit::FitSettings> fit;
  std::vector<particles::ClusterSettings> clusters;
  std::vector<tally::TallySettings> tallies;
  /// TOML with the overrides applied and absolute paths, so that it runs again from any folder.
  std::string as_run;
  /// The input files that the case names, by key.
  std::map<std::string, std::filesystem::path> inputs;

  /// The checkpoint format of the release that started the run. A resumed run keeps that release's methods.
  int started_in_format = checkpoint::State::format_version;

  bool particles_drive_the_field() const {
    return std::ranges::any_of(particles, &particles::ParticleSettings::drives_the_field);
  }
  /// Whether anything but a program could make the solver's field differ from zero.
  bool has_own_fields() const {
    return !em.sources.empty() || !starts_at_zero(em.initial) || em.bunch || !em.electrodes.empty() ||
           particles_drive_the_field();
  }
  bool has_bodies() const { return !particles.empty() || !clusters.empty(); }
};

/// The same mesh and electrodes for one step, without all that moves.
CaseSettings static_part_of(CaseSettings settings);

/// Who steps a case. A program that does so may set the fields later.
enum class SteppedBy { curlew, program };

/// `text` is the content of `file`. Each override is KEY=VALUE.
CaseSettings parse_case(const std::string& text, const std::filesystem::path& file,
                        const std::vector<std::string>& overrides, SteppedBy stepped_by = SteppedBy::curlew);

/// The key of the table in which a case has its parameters, and their names.
std::pair<std::string, std::vector<std::string>> parameters_in(const std::string& text,
                                                               const std::filesystem::path& file,
                                                               const std::vector<std::string>& overrides);

/// Reads the file on the root, and gives all ranks its text.
std::string read_case(const std::filesystem::path& file, const parallel::Communicator& ranks);
/// Reads the file on the root, and parses it on all ranks.
CaseSettings load_case(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                       const parallel::Communicator& ranks);

}  // namespace curlew::simulation

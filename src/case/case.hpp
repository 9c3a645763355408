#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "checkpoint/state.hpp"
#include "device/device.hpp"
#include "fit/settings.hpp"
#include "maxwell/fitted_medium.hpp"
#include "maxwell/settings.hpp"
#include "mesh/mesh_settings.hpp"
#include "monitors/settings.hpp"
#include "parallel/communicator.hpp"
#include "particles/cluster_settings.hpp"
#include "particles/settings.hpp"
#include "tally/settings.hpp"

namespace curlew {

/// A choice that the user may leave to curlew. One that was made is kept or refused, never changed.
template <class T>
struct Preference {
  std::optional<T> value;
  Origin origin;
};

struct RunLength {
  static constexpr std::int64_t most_steps = 1'000'000'000;

  std::optional<double> end_time;  ///< in seconds
  std::optional<std::int64_t> steps;
  Origin origin;

  bool ends_by_itself() const { return !end_time && !steps; }
  /// Of a run that does not, with such steps.
  double seconds(double step) const {
    return end_time.value_or(static_cast<double>(steps.value_or(0)) * step);
  }
};

struct SolverSettings {
  int order;
  Precision precision;
  Preference<Backend> backend;
  Preference<PipelineKind> pipeline;
  Preference<Stepping> stepping;
  Preference<IntegratorKind> integrator;
  RunLength length;
  bool is_precision_given = false;
};

/// Times are in seconds of the wall clock.
struct CheckpointSettings {
  bool is_given = false;
  std::optional<std::int64_t> every_steps;
  std::optional<double> every_wall_time, wall_time_limit, stall_limit;
  /// A run without an interval saves its first checkpoint after so long.
  double first_automatic = 60;
  /// Whether those that nobody has asked for stay when the run has finished, since a study goes on.
  bool outlast_the_run = false;

  bool has_interval() const { return every_steps || every_wall_time; }
};

/// A case file: typed, checked, and in SI.
struct CaseSettings {
  std::filesystem::path file;
  double length_unit;  ///< in metres; only reports need it, since all else is converted
  std::uint64_t seed;
  std::optional<MeshSettings> mesh;  ///< without one, particles see the applied fields alone
  std::optional<InputFile> partition;
  SolverSettings solver;
  CheckpointSettings checkpoint;
  std::vector<MaterialSettings> materials;
  std::map<int, FittedMedium> fitted_media;  ///< by material, for those from a table or with a loss tangent
  std::map<int, PoleFit> fits;               ///< likewise
  std::vector<BoundarySettings> boundaries;
  std::vector<PortSettings> ports;
  InitialFields initial;
  std::vector<SourceSettings> sources;
  std::vector<MonitorSettings> monitors;
  std::vector<AppliedFieldSettings> applied_fields;
  std::vector<ParticleSettings> particles;
  SwimSettings swim;
  std::optional<FitSettings> fit;
  std::vector<ClusterSettings> clusters;
  std::vector<TallySettings> tallies;
  /// TOML with the overrides applied and absolute paths, so that it runs again from any folder.
  std::string as_run;
  /// The files that it names, by key.
  std::map<std::string, std::filesystem::path> inputs;

  /// The format of the checkpoints of the release that started the run, which goes on by that release's
  /// methods.
  int started_in_format = State::format_version;

  bool has_pml() const {
    return std::any_of(materials.begin(), materials.end(),
                       [](const MaterialSettings& each) { return each.material.is_layer; });
  }
  bool particles_drive_the_field() const {
    return std::any_of(particles.begin(), particles.end(),
                       [](const ParticleSettings& set) { return set.drives_the_field; });
  }
  bool has_bodies() const { return !particles.empty() || !clusters.empty(); }
};

/// Of all the files that it may write, without their endings.
std::vector<std::string> result_names(const CaseSettings& settings);

/// What holds all the frequencies that the sources and monitors name, if any do.
std::optional<Band> band_of(const CaseSettings& settings);

/// The same, but where that starts at 0 Hz, it starts at the lowest frequency of any result.
std::optional<Band> band_above_zero(const CaseSettings& settings);

/// `text` is the content of `file`. Each override is KEY=VALUE.
CaseSettings parse_case(const std::string& text, const std::filesystem::path& file,
                        const std::vector<std::string>& overrides);

/// Reads the file on the root, and parses it on all ranks.
CaseSettings load_case(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                       const Communicator& ranks);

/// Says of each key that bears on the results how it differs between two cases as they were run. It leaves
/// out the end of the run, and the names of files.
std::vector<std::string> changes_between(const std::string& earlier, const std::string& later);

}  // namespace curlew

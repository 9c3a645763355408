#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <variant>

#include "core/bounds.hpp"
#include "core/formula.hpp"
#include "core/mat3.hpp"
#include "io/tables/table_format.hpp"
#include "mesh/read/mesh_settings.hpp"
#include "mesh/topology/groups.hpp"
#include "particles/species.hpp"

namespace curlew::particles {

enum class MapSymmetry { none, cylindrical, planar };
inline const std::vector<std::string> map_symmetry_names{"none", "cylindrical", "planar"};

/// A mirror plane normal to an axis, and which components change sign across it.
struct MapMirror {
  int axis;
  double position;
  std::array<bool, 3> flips_e, flips_b;
};

/// The members from `columns` to `mirrors`, where given, supply what the file does not state.
struct MapSettings {
  std::filesystem::path file;
  std::vector<std::string> columns;
  std::optional<std::string> coordinate_unit, field_unit;
  std::optional<MapSymmetry> symmetry;
  std::vector<MapMirror> mirrors;
  bool is_cubic = false;
  double scale = 1;
  Point offset{};
  Tensor rotation = Tensor::identity();  ///< applied before the offset
  std::optional<double> frequency;
  double phase = 0;
  Origin origin;
  bool counts_from_the_crest = false;  ///< whether `phase` does
  std::optional<double> radius;        ///< out to which a map of the axis alone is expanded
};

/// Formulas for E and B, in SI. Each has three components, or none.
struct FormulaFields {
  std::vector<Formula> E, B;
};

/// The complex fields that a `resonances` or a `spectrum` monitor saved.
struct ModeSettings {
  std::filesystem::path file;
  std::optional<double> frequency;
  std::optional<double> amplitude;      ///< of E, in V/m; without one, the mode keeps its size and phase
  std::optional<Point> at;              ///< where E has that amplitude; by default, where it is strongest
  std::optional<double> stored_energy;  ///< in J, instead of an amplitude
  double scale = 1, phase = 0;
  Point offset{};
  Origin origin;
  bool counts_from_the_crest = false;  ///< whether `phase` does
};

using AppliedFieldSettings = std::variant<FormulaFields, MapSettings, ModeSettings>;

class ParticleLoader;
class ParticleSource;
struct ParticleSourceSetup;
class Process;
struct ProcessSetup;

/// Builds a particle process in a mesh. All ranks must call it.
using ProcessMaker = std::function<std::unique_ptr<Process>(const ProcessSetup&)>;

/// Walls whose current follows from the field on them.
struct WallEmitter {
  std::vector<GroupName> surfaces;
  std::function<double(double)> current_density;  ///< in A/m², of the field along the normal into the mesh
};

/// What the source of a set of particles answers, and how it makes them.
struct ParticleSourceRecipe {
  std::optional<std::int64_t> count;               ///< empty if only reading the particles tells
  std::vector<std::filesystem::path> input_files;  ///< tables with a row for each particle
  io::TableFormat format = io::TableFormat::csv;   ///< of those, and by default of the results
  std::optional<Origin> origin;                    ///< where errors point, if not at the whole table
  std::vector<GroupName> surfaces;
  bool fills_the_model = false;  ///< whether its particles are all there from the start
  /// Makes particles at positions in space. A mesh locates those, unless `load` makes them in its elements.
  std::function<std::unique_ptr<ParticleSource>(const ParticleSourceSetup&)> open;
  std::function<void(ParticleLoader&)> load;
  ProcessMaker emit;  ///< for particles that the fields draw out during the run
  std::vector<WallEmitter> emitters;
};

enum class BeamFormat { openpmd, astra };
inline const std::vector<std::string> beam_format_names{"openpmd", "astra"},
    beam_format_endings{".h5", ".astra"};

struct ParticleSettings {
  std::string name;
  std::optional<Species> species;  ///< a file may have its own
  ParticleSourceRecipe source;
  std::optional<Formula> current;  ///< in amperes; it spreads the start times over the run
  bool drives_the_field = false;
  bool has_trajectories;
  Origin origin;
  std::optional<double> beam_current;  ///< the mean current of the real beam, in amperes
  bool is_neutralised = false;         ///< whether an opposite charge stays where each particle starts
  std::optional<double> radius;        ///< of each macroparticle, unless curlew is to choose it
  std::vector<BeamFormat> formats;     ///< in which its final states are saved too
  io::TableFormat table_format = io::TableFormat::csv;
  bool has_results = true;  ///< which the electrons of a multipacting study have not
};

/// Planes across z, at which the passing particles are measured.
struct ScreensSettings {
  std::string name;
  std::vector<double> z;  ///< ascending
  std::vector<int> sets;

  bool takes(int set) const { return std::ranges::count(sets, set) > 0; }
};

struct MultipactingSettings {
  std::string name;
  std::vector<double> levels;  ///< the factors on the RF field
  std::optional<double> frequency;
  double start = 0;  ///< in seconds
  int periods;
  std::int64_t count;  ///< of macroparticles at each level
  Origin origin;
};

struct BetheSettings {
  double z_over_a;    ///< in mol/g
  double excitation;  ///< in eV
  double density;     ///< in kg/m³
  std::optional<double> radiation_length;
  Origin origin;
};

/// A constant in eV/m, or a material.
using LossSettings = std::variant<double, BetheSettings>;

inline bool takes_energy(const LossSettings& loss) {
  return !std::holds_alternative<double>(loss) || std::get<double>(loss) > 0;
}

/// The part of a box that lies between two cylinders about the z axis. By default it is all of space.
struct Volume {
  static constexpr double endless = Bounds::infinity;

  Bounds box{{-endless, -endless, -endless}, {endless, endless, endless}};
  double inner_radius = 0, radius = endless;
};

struct MatterSettings {
  Volume inside;
  std::vector<GroupName> regions;  ///< of the swim's mesh, instead of `inside`
  LossSettings energy_loss = 0.0;
  std::optional<double> radiation_length;
};

struct PlaneSettings {
  Point point;
  Vec3<double> normal;  ///< of length 1
};

/// Units are SI, except that the energy loss is in eV/m.
struct SwimSettings {
  static constexpr double endless = Bounds::infinity;

  std::optional<double> tolerance, fixed_step, max_step;
  std::optional<double> time_step;  ///< of clusters
  int max_steps = 3'000'000;
  double max_path = endless, end_time = endless, radius = endless;
  Bounds inside{{-endless, -endless, -endless}, {endless, endless, endless}};
  std::vector<PlaneSettings> planes;
  LossSettings energy_loss = 0.0;         ///< outside the materials
  std::vector<MatterSettings> materials;  ///< a later one wins where they overlap
  std::optional<mesh::MeshSettings> mesh;

  /// With a tolerance, `time_step` is only the upper limit of the adaptive steps.
  bool has_fixed_time_step() const { return time_step && !tolerance; }

  /// Whether anything but the time and the loss of energy ends a track.
  bool has_ends_in_space() const {
    return std::isfinite(std::min({max_path, radius, inside.max.x, inside.max.y, inside.max.z})) ||
           !planes.empty();
  }

  bool has_an_end() const {
    return has_ends_in_space() || std::isfinite(end_time) || takes_energy(energy_loss);
  }

  /// A material is an end too: a track stops in it, or leaves it for good unless an applied field brings it
  /// back.
  void require_an_end(const Origin& particles, bool has_fields) const {
    const auto stops_tracks = [&](const MatterSettings& each) { return takes_energy(each.energy_loss); };
    if (has_an_end() || (!has_fields && std::ranges::any_of(materials, stops_tracks))) return;
    throw InputError(
        particles,
        R"(nothing ends these tracks. Under [swim], give "inside", "planes", "max_path" or "end_time".)");
  }
};

}  // namespace curlew::particles

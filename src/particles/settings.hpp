#pragma once

#include <array>
#include <filesystem>
#include <variant>

#include "core/bounds.hpp"
#include "core/error.hpp"
#include "core/mat3.hpp"
#include "particles/species.hpp"

namespace curlew {

enum class MapSymmetry { none, cylindrical, planar };
inline const std::vector<std::string> map_symmetry_names{"none", "cylindrical", "planar"};

/// A plane across an axis, and which components change sign beyond it.
struct MapMirror {
  int axis;
  double position;
  std::array<bool, 3> flips_e, flips_b;
};

/// Those of the first five that are given stand in for what the file says.
struct MapSettings {
  std::filesystem::path file;
  std::vector<std::string> columns;
  std::optional<std::string> coordinate_unit, field_unit;
  std::optional<MapSymmetry> symmetry;
  std::vector<MapMirror> mirrors;
  bool is_cubic = false;
  double scale = 1;
  Point offset{};
  Tensor rotation = Tensor::identity();  ///< it comes before the offset
  std::optional<double> frequency;
  double phase = 0;
  Origin origin;
};

/// The text of a formula that Formula accepts, in SI.
struct FormulaText {
  std::string text;
  Origin origin;
};

/// Each has three components, or none.
struct FormulaFields {
  std::vector<FormulaText> E, B;
};

using AppliedFieldSettings = std::variant<FormulaFields, MapSettings>;

/// Normally distributed about a state, in metres and eV. A single particle is a beam of one.
struct Beam {
  Point position;
  Vec3<double> momentum, position_spread, momentum_spread;
  std::int64_t count;
};

struct ParticleSettings {
  std::string name;
  std::optional<Species> species;  ///< a file may have its own
  std::variant<Beam, std::filesystem::path> source;
  bool has_trajectories;
  Origin origin;
};

struct BetheSettings {
  double z_over_a;    ///< in mol/g
  double excitation;  ///< in eV
  double density;     ///< in kg/m³
};

struct PlaneSettings {
  Point point;
  Vec3<double> normal;  ///< of length 1
};

/// In SI, but for the energy loss in eV/m.
struct SwimSettings {
  static constexpr double endless = Bounds::infinity;

  std::optional<double> tolerance, fixed_step, max_step;
  int max_steps = 1'000'000;
  double max_path = endless, end_time = endless, radius = endless;
  Bounds inside{{-endless, -endless, -endless}, {endless, endless, endless}};
  std::vector<PlaneSettings> planes;
  std::variant<double, BetheSettings> energy_loss = 0.0;
};

}  // namespace curlew

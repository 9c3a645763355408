#pragma once

#include <optional>
#include <vector>

#include "mesh/read/mesh_settings.hpp"

namespace curlew::tally {

/// The cells' edges along each axis, ascending and in metres.
using GridEdges = std::array<std::vector<double>, 3>;

struct TrackFileSettings {
  std::filesystem::path path;
  double length_unit = 1;             ///< in metres, for a file that states none
  std::optional<double> energy_unit;  ///< in eV, for a file that states none
  Origin origin;

  bool operator==(const TrackFileSettings& other) const {
    return path.lexically_normal() == other.path.lexically_normal() && energy_unit == other.energy_unit;
  }
};

struct ResponseSettings {
  std::vector<double> energies;  ///< ascending, in eV
  std::vector<double> values;    ///< in m², times the column's unit
  bool is_logarithmic;
  std::string column;
};

/// The tetrahedra of the case's own mesh.
struct SolverCells {};
using CellSettings = std::variant<GridEdges, mesh::MeshSettings, SolverCells>;

struct TallySettings {
  /// The limit on cells times energy bins.
  static constexpr double most_places = 1e9;

  std::string name;
  std::optional<TrackFileSettings> tracks;
  std::vector<std::string> particles;  ///< without `tracks`, the particle sets that it scores
  CellSettings cells;
  std::optional<std::int64_t> histories;
  std::vector<double> energy_edges;  ///< ascending, in eV; or none
  std::vector<int> types;            ///< the particle types that count; empty for all
  std::optional<ResponseSettings> response;
  bool has_errors = true;
  Origin origin;

  std::uint64_t type_bits() const {
    std::uint64_t bits = types.empty() ? ~std::uint64_t{0} : 0;
    for (const int type : types) bits |= std::uint64_t{1} << type;
    return bits;
  }
  bool scores(const std::string& set) const {
    return std::find(particles.begin(), particles.end(), set) != particles.end();
  }
  bool needs_energy() const { return !energy_edges.empty() || response; }
  std::string spectrum_file() const { return name + "_spectrum.csv"; }
};

}  // namespace curlew::tally

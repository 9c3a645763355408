#pragma once

#include "particles/maps/map_grid.hpp"

namespace curlew::particles {

/// The E or the B of one map, in SI and with its mirrors unfolded.
struct FieldMap {
  MapGrid grid;  ///< if cylindrical, over r, φ and z, and mirrored to negative r
  bool is_electric, is_cylindrical, is_cubic;
  Point offset;
  Tensor rotation;
  double frequency, phase;  ///< the map is scaled by cos(2π frequency t + phase)
  Origin origin;
  std::optional<double> expanded_to;  ///< the radius, if the file has the axis alone
};

/// Throws an InputError if neither the file nor the settings give the columns, units or symmetry.
std::vector<FieldMap> load_field_maps(const MapSettings& settings, Log& log);

/// The column index of each coordinate and component, found from the names in any letter case.
struct MapColumns {
  ThreeColumns coordinates{-1, -1, -1}, e{-1, -1, -1}, b{-1, -1, -1};
  int h = -1;  ///< the azimuthal H of an RF mode
  bool has_radius = false, has_radial_field = false;
  std::vector<int> unread;  ///< columns that are named like a component, but not recognised

  explicit MapColumns(const MapTable& table);
};

void warn_of_missing_nodes(const MapTable& table, std::int64_t missing, Log& log);

}  // namespace curlew::particles

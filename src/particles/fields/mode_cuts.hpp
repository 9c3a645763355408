#pragma once

#include "core/mirror_plane.hpp"
#include "mesh/read/saved_fields.hpp"

namespace curlew::particles {

/// The planes that bound a mode's mesh, other than its symmetry planes.
struct FlatSides {
  std::vector<HalfSpace> cuts;   ///< those that truncate the field
  std::vector<HalfSpace> walls;  ///< the others
};

/// Tells cuts from walls by the field: a strong tangential E shows that a side is not metal.
FlatSides find_flat_sides(const std::vector<mesh::SavedFields::Cell>& cells,
                          std::span<const MirrorPlane> mirrors);

}  // namespace curlew::particles

// Gives metal sheets their thickness without meshing it. The sheet's vertices are displaced in thought, and
// the elements around them get the ε and μ of that map:
//
// - An inner vertex is lifted to the metal's surface, on the side where the metal lies.
// - The metal then tapers to nothing at its rim. A rim's vertex moves outwards to make up for the missing
//   square edge. That takes less for E than for H if the metal lies on a dielectric.
#pragma once

#include "dg/space/media.hpp"

namespace curlew::dg {

/// The edges of a sheet's faces should be this many times its thickness, or the map may fold.
inline constexpr double least_edge_over_thickness = 4;

struct ThickFace {
  mesh::GlobalFace face;
  double thickness;
};

bool has_thick_walls(const Media& media);

/// Both sides of the sheets with a thickness, and the one side of those that lie in a magnetic mirror.
std::vector<ThickFace> thick_faces_of(const mesh::Mesh& mesh, const Media& media);

/// Sets the factors of the elements at all sheets with a thickness. Returns the share of the displacement
/// that the elements have no room for.
double thicken_sheets(const Media& media, std::optional<double> hertz, mesh::Mesh& mesh);

}  // namespace curlew::dg

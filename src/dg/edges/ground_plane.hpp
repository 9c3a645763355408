#pragma once

#include <optional>
#include <span>

#include "dg/edges/wedge.hpp"

namespace curlew::dg {

/// A wall that lies parallel to one of a wedge's, as the ground does under a microstrip. Beyond their
/// distance, the field is uniform in the gap and falls as 1 / r outside it. Elements are often wider than
/// that.
struct GroundPlane {
  Complex along;    ///< the direction of the wedge's wall, in the cross-section
  Complex foot;     ///< the nearest point of the ground
  double strength;  ///< 1, or less where the model is unlike a strip on a board

  /// The logarithm of the factor on the singular field. It is exact for a wide sheet in a uniform medium.
  Complex log_factor(Complex at) const;
};

/// Looks for the nearest one among the faces of these elements. `other_edges` has the positions of the sharp
/// edges nearby, which bound the conductor.
std::optional<GroundPlane> find_ground_plane(const Wedge& wedge, std::span<const Complex> other_edges,
                                             std::span<const mesh::GlobalElement> elements,
                                             const mesh::Mesh& mesh, const Media& media);

}  // namespace curlew::dg

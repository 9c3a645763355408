// Where sharp edges meet, one field is more singular than along either. It is E at a convex corner of the
// metal, as at the open end of a strip, and H at a concave one. The rings along the edges miss that excess,
// most of which lies in elements that touch the corner alone.
#pragma once

#include <span>
#include <vector>

#include "dg/edges/wedge.hpp"

namespace curlew::dg {

struct MetalCorner {
  std::vector<int> wedges;                    ///< the indices of those that meet there
  std::vector<mesh::GlobalElement> elements;  ///< those that touch it
  bool is_electric;                           ///< whether E is the more singular field
  double sharpness;                           ///< 1 for a sheet's right-angled corner
};

/// The vertices at which these sharp wedges turn, in an order that depends on the mesh alone.
std::vector<MetalCorner> find_corners(std::span<const Wedge* const> sharp, const mesh::Mesh& mesh,
                                      const Media& media);

}  // namespace curlew::dg

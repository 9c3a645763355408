#pragma once

#include <map>
#include <set>

#include "dg/space/discretisation.hpp"

namespace curlew::dg {

// All ranks must call these two.

/// The triangles of interior conducting sheets. Each appears twice, once from either side.
std::vector<mesh::Triangle> sheet_triangles(const Discretisation& space);
/// The sheets' edges that adjoin neither more of a sheet nor an outer wall.
std::set<mesh::EdgeKey> free_edges_of(const std::vector<mesh::Triangle>& triangles,
                                      const Discretisation& space);

/// The rims of the metal sheets whose loss depends on them.
class SheetRims {
 public:
  struct Rim {
    Point along;  ///< of length 1
    RimFace face;
  };

  /// All ranks must call it.
  explicit SheetRims(const Discretisation& space);

  /// The longest edge of a face that is a rim. It is the same from both sides.
  std::optional<Rim> of(const mesh::Triangle& face) const;

 private:
  std::map<mesh::EdgeKey, double> gaps_;  // of each rim's edge
  int order_;
};

}  // namespace curlew::dg

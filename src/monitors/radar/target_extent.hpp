#pragma once

#include "core/vec3.hpp"

namespace curlew::dg {
struct Discretisation;
class Surface;
}  // namespace curlew::dg

namespace curlew::monitors {

/// Where a radar target scatters from, in metres. This bounds how fast its echo can change with the angle.
struct TargetExtent {
  /// A box or an ellipsoid about the centre, along the mesh's axes.
  struct Hull {
    Vec3<double> half_sides;
    bool is_ellipsoid;
  };

  Point centre;
  Hull body;     ///< around all walls, ports and other media
  Hull surface;  ///< around the TF/SF surface, within which the mesh itself scatters a little
};

/// The surface must lie in one medium. All ranks must call it, and all get the same answer.
TargetExtent find_target_extent(const dg::Surface& surface, const dg::Discretisation& space);

}  // namespace curlew::monitors

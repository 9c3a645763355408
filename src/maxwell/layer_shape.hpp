#pragma once

#include <optional>
#include <vector>

#include "maxwell/discretisation.hpp"

namespace curlew {

/// Where the absorbing layers lie: outside the sides of a box, which may be turned. Lengths are in metres.
struct LayerShape {
  struct Side {
    Point outward;  ///< along one of the axes
    double start;   ///< along `outward`
    double thickness;
    int axis;

    /// Negative inside the box.
    double depth_of(const Point& point) const { return dot(outward, point) - start; }
  };

  Tensor axes;  ///< by rows
  std::vector<Side> sides;
  double tolerance;
};

/// Nothing if the mesh has no layers. Throws an InputError, with the reason, for any other shape. All ranks
/// must call it.
std::optional<LayerShape> find_layer_shape(const Discretisation& space);

/// The faces of other elements through which waves enter the layers.
std::vector<LocalFace> faces_into_layers(const Discretisation& space);

}  // namespace curlew

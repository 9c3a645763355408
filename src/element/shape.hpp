#pragma once

#include "core/bounds.hpp"
#include "core/mat3.hpp"
#include "element/curved_shape.hpp"

namespace curlew::element {

/// An element's geometry, affine or curved. Its "affine element" is the one with the same corners.
class Shape {
 public:
  /// `curved` is null for an affine element, and must otherwise outlive this.
  Shape(const Corners& corners, const CurvedShape* curved) : corners_(corners), curved_(curved) {}

  const Corners& corners() const { return corners_; }
  bool is_curved() const { return curved_ != nullptr; }
  int order() const { return is_curved() ? curved_->order() : 1; }

  Point position(const Barycentric& at) const {
    return is_curved() ? curved_->position(at) : position_in(corners_, at);
  }
  /// The Jacobian matrix G of the map from the affine element to this one.
  Tensor deformation(const Barycentric& at) const;

  /// The inverse of `position`. For a point far outside, the result only shows that it is outside.
  Barycentric weights_of(const Point& point) const;
  /// A box that holds the element, with some room to spare.
  Bounds loose_bounds() const;

 private:
  Corners corners_;
  const CurvedShape* curved_;
};

}  // namespace curlew::element

#pragma once

#include "core/bounds.hpp"
#include "core/mat3.hpp"
#include "element/curved_shape.hpp"

namespace curlew {

/// Where an element lies, whether it is straight or curved. Its twin is the straight element with the same
/// corners.
class Shape {
 public:
  /// `curved` is null for a straight element, and must otherwise outlive this.
  Shape(const Corners& corners, const CurvedShape* curved) : corners_(corners), curved_(curved) {}

  const Corners& corners() const { return corners_; }
  bool is_curved() const { return curved_ != nullptr; }
  int order() const { return is_curved() ? curved_->order() : 1; }

  Point position(const Barycentric& at) const {
    return is_curved() ? curved_->position(at) : position_in(corners_, at);
  }
  /// The gradient of the map from the twin to the element.
  Tensor bending(const Barycentric& at) const;

  /// The inverse of `position`. For a point that is well outside, it says no more than that.
  Barycentric weights_of(const Point& point) const;
  /// A box that holds the element, with some room to spare.
  Bounds loose_bounds() const;

 private:
  Corners corners_;
  const CurvedShape* curved_;
};

}  // namespace curlew

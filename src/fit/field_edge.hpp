// Finds the normal of a surface across which an applied field jumps, for edge focusing.
#pragma once

#include "particles/fields/applied_field.hpp"

namespace curlew::fit {

/// A step across a jump. Such a step is only a little longer than the rounding error of a position.
template <class Field>
struct EdgeCrossing {
  using T = typename Field::Real;

  Field field;
  Point middle, along;  ///< the step's middle, and its change of position
  T time;

  /// The surface's normal n, scaled so that n · along = 1. It is 0 if the field jumps in time instead.
  CURLEW_OUT_OF_LINE Point normal() {
    const double length = norm(along);
    const Point heading = 1 / length * along;
    const Point first = unit_across(heading);
    const Point sides[2] = {first, cross(heading, first)};

    Point normal = heading;
    for (const Point& side : sides) {
      const Point offset = aside * length * side;
      normal = normal - (steps_to_edge(offset) - steps_to_edge(-offset)) / (2 * aside) * side;
    }
    return std::isnan(normal.x) ? Point{} : 1 / length * normal;
  }

 private:
  static constexpr double aside = 8;       // the offset of the probing lines, in step lengths
  static constexpr double farthest = 128;  // in step lengths; allows a slant of up to 86°

  CURLEW_HOST_DEVICE particles::EB<T> at(const Point& offset, double steps) {
    const Point place = middle + offset + steps * along;
    if constexpr (Field::is_general) {
      return field(place, time);
    } else {
      return field(convert<T>(place), time);
    }
  }

  CURLEW_HOST_DEVICE static T difference(const particles::EB<T>& a, const particles::EB<T>& b) {
    return norm(a.E - b.E) + static_cast<T>(si::c0) * norm(a.B - b.B);
  }

  /// Bisects for where a parallel line at `offset` meets the surface, in step lengths. NaN if it does not.
  CURLEW_OUT_OF_LINE double steps_to_edge(Point offset) {
    double low = -farthest, high = farthest;
    particles::EB<T> before = at(offset, low), after = at(offset, high);
    const T whole = difference(before, after);
    for (int halvings = 14; halvings > 0; --halvings) {
      const double steps = (low + high) / 2;
      const particles::EB<T> there = at(offset, steps);
      const bool is_before = difference(there, before) < difference(there, after);
      (is_before ? low : high) = steps;
      (is_before ? before : after) = there;
    }
    return difference(before, after) > whole / 2 ? (low + high) / 2
                                                 : std::numeric_limits<double>::quiet_NaN();
  }
};

}  // namespace curlew::fit

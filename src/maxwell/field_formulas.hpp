// Users' formulas at the points of an element.
#pragma once

#include <vector>

#include "core/formula.hpp"
#include "element/shape.hpp"

namespace curlew {

/// A point of an element, in metres, and one beside it that tells on which side of a face it is meant.
struct FormulaPoint {
  Point position, just_inside;
};

/// `just_inside` lies that share of the way to the centre.
FormulaPoint formula_point_at(const Shape& shape, const Barycentric& at, double share);

/// The share that takes a point clear of the round-off in its element's faces.
double round_off_share(const Corners& corners);

/// Zero if there are no components. Throws an InputError for a value that is not within `largest`.
Vec3<double> evaluate(std::vector<Formula>& components, const FormulaPoint& site, double largest);

}  // namespace curlew

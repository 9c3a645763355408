// Evaluates the user's field formulas at points of an element.
#pragma once

#include <vector>

#include "core/formula.hpp"
#include "element/shape.hpp"

namespace curlew::dg {

/// A point in metres, and a copy nudged into its element, which picks the side of a discontinuity at a face.
struct FormulaPoint {
  Point position, just_inside;
};

/// `share` is the fraction of the way to the element's centre at which `just_inside` lies.
FormulaPoint formula_point_at(const element::Shape& shape, const Barycentric& at, double share);

/// The `share` that moves a point clear of the round-off in the positions of its element's faces.
double round_off_share(const Corners& corners);

/// Returns zero if there are no components. Throws an InputError for NaN or a magnitude above `largest`.
Vec3<double> evaluate(const std::vector<Formula>& components, const FormulaPoint& site, double largest);

}  // namespace curlew::dg

#include "dg/access/field_formulas.hpp"

#include <fmt/format.h>

#include <limits>

#include "core/text.hpp"

namespace curlew::dg {

FormulaPoint formula_point_at(const element::Shape& shape, const Barycentric& at, double share) {
  const Point position = shape.position(at);
  const Point inward =
      shape.deformation(at) * (centroid_of(shape.corners()) - position_in(shape.corners(), at));
  return {position, position + share * inward};
}

double round_off_share(const Corners& corners) {
  constexpr double clearance = 32 * std::numeric_limits<double>::epsilon();
  const double farthest = std::max({norm(corners[0]), norm(corners[1]), norm(corners[2]), norm(corners[3])});
  return clearance * farthest / inradius_of(corners);
}

Vec3<double> evaluate(const std::vector<Formula>& components, const FormulaPoint& site, double largest) {
  Vec3<double> field{};
  for (int axis = 0; axis < std::ssize(components); ++axis) {
    // A singularity on a node would look finite just inside the element, so the node itself is tested first.
    field[axis] = components[axis](site.position, 0);
    if (!std::isinf(field[axis])) field[axis] = components[axis](site.just_inside, 0);
    if (std::abs(field[axis]) <= largest) continue;
    throw InputError(components[axis].origin(),
                     fmt::format("the formula gives {} at {} m, which {}",
                                 std::isnan(field[axis]) ? NAN : field[axis], format_point(site.position),
                                 std::isfinite(field[axis])
                                     ? "is too large for the solver's precision. Scale the fields down."
                                     : "is not finite. It must have a value everywhere in the mesh."));
  }
  return field;
}

}  // namespace curlew::dg

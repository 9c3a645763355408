#include "element/shape.hpp"

namespace curlew::element {

Tensor Shape::deformation(const Barycentric& at) const {
  if (!is_curved()) return Tensor::identity();
  const Edges<double> bent = curved_->tangents(at);
  const Edges<double> straight = edges_of(corners_);
  return transposed(inverse(Tensor{straight.r, straight.s, straight.t}) * Tensor{bent.r, bent.s, bent.t});
}

Barycentric Shape::weights_of(const Point& point) const {
  if (!is_curved()) return weights_in(corners_, point);

  // Newton's method, damped so that it stays where the map is invertible.
  constexpr int most_steps = 30;
  constexpr double longest_step = 0.5;
  constexpr double settled = 1e-7;  // the next correction would be round-off
  Barycentric weights = element_centre;
  for (int step = 0; step < most_steps && overshoot(weights) < 1; ++step) {
    const Edges<double> tangents = curved_->tangents(weights);
    const Point miss = (1 / tangents.jacobian()) * (point - curved_->position(weights));
    Barycentric change{};
    double length = 0;
    for (int corner = 0; corner < 4; ++corner) {
      change[corner] = dot(tangents.scaled_gradient(corner), miss);
      length += std::abs(change[corner]);
    }
    for (int corner = 0; corner < 4; ++corner) {
      weights[corner] += std::min(1.0, longest_step / length) * change[corner];
    }
    if (length < settled) return weights;
  }
  return {-1, 1, 1, 0};
}

Bounds Shape::loose_bounds() const {
  Bounds bounds;
  for (const Point& corner : corners_) bounds.include(corner);
  if (is_curved()) {
    for (const Point& node : curved_->nodes()) bounds.include(node);
  }
  constexpr double spare_share = 0.125;
  return bounds.widened(spare_share * bounds.longest_side());
}

}  // namespace curlew::element

#include "dg/edges/ring_medium.hpp"

namespace curlew::dg {
namespace {

/// The first-order change in the logarithm of a field's energy, from its second moments.
double effect_on(const std::vector<Tensor>& moments, const std::vector<Tensor>& changes,
                 const SingularField& field) {
  const auto product = [](const Tensor& a, const Tensor& b) { return dot(a.x, b.x) + dot(a.y, b.y); };
  double effect = 0, energy = 0;
  for (int i = 0; i < std::ssize(moments); ++i) {
    effect += product(field.constant(i) * changes[i], moments[i]);
    energy += product(field.constant(i), moments[i]);
  }
  return effect / energy;
}

}  // namespace

std::vector<Tensor> selective_change(const Wedge& wedge, const SingularField& field, const Envelope& envelope,
                                     const RingGalerkin& galerkin) {
  const std::vector<Tensor> moments = galerkin.second_moments(wedge, field, envelope);
  std::vector<Tensor> changes;
  for (const Tensor& moment : moments) {
    const double trace = moment.x.x + moment.y.y;
    const double diagonal = (moment.x.x - moment.y.y) / trace, other = 2 * moment.x.y / trace;
    changes.push_back({{diagonal, other, 0}, {other, -diagonal, 0}, {}});
  }

  // A real ring is no circle. An even change in the cross-section cancels what is left for the next term.
  const double left = effect_on(galerkin.second_moments(wedge, field.next(wedge), {}), changes, field);
  constexpr double most_cancelled = 0.5;  // two terms can look alike on a ring of few, flat sectors
  const double effect = effect_on(moments, changes, field);
  // In a very anisotropic medium, the field may have no direction that serves.
  if (constexpr double least_effect = 0.1; !(effect > least_effect)) {
    return {changes.size(), Tensor::identity()};
  }
  const double even = std::min(left, most_cancelled * effect);
  for (Tensor& change : changes) {
    change.x.x -= even;
    change.y.y -= even;
    change = 1 / (effect - even) * (transposed(wedge.axes) * change * wedge.axes);
  }
  return changes;
}

}  // namespace curlew::dg

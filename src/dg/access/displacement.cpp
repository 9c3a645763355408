#include "dg/access/displacement.hpp"

#include "dg/space/piola_map.hpp"

namespace curlew::dg {
namespace {

using Vectors = std::vector<Vec3<double>>;

Vectors weighed(const element::ReferenceElement& reference, const std::vector<Tensor>& weights,
                const Vectors& values) {
  Vectors at_points = reference.to_quadrature() * values;
  for (std::size_t i = 0; i < at_points.size(); ++i) at_points[i] = weights[i] * at_points[i];
  return reference.from_quadrature() * at_points;
}

/// Solves the weight-adjusted relation E = W D for D. The inverse weights precondition it almost exactly.
Vectors displacement_on_affine(const element::ReferenceElement& reference, const element::Shape& shape,
                               const Tensor& permittivity, const Vectors& e) {
  std::vector<Tensor> weights;
  std::vector<Tensor> inverses;
  for (const Barycentric& point : reference.quadrature().points) {
    weights.push_back(PiolaMap{shape.deformation(point)}.weight(inverse(permittivity)));
    inverses.push_back(inverse(weights.back()));
  }
  Vectors d = weighed(reference, inverses, e);
  constexpr int most_rounds = 50;
  for (int round = 0; round < most_rounds; ++round) {
    Vectors miss = weighed(reference, weights, d);
    for (std::size_t i = 0; i < e.size(); ++i) miss[i] = e[i] - miss[i];
    const Vectors change = weighed(reference, inverses, miss);
    // An exact line search makes the iteration converge even on strongly curved elements.
    const Vectors effect = weighed(reference, weights, change);
    const auto product = [&](const Vectors& a, const Vectors& b) {
      const Vectors left = reference.mass_factor() * a;
      const Vectors right = reference.mass_factor() * b;
      double sum = 0;
      for (std::size_t i = 0; i < left.size(); ++i) sum += dot(left[i], right[i]);
      return sum;
    };
    const double gain = product(change, miss);
    if (!(gain > 1e-26 * product(d, e))) break;
    const double step = gain / product(change, effect);
    for (std::size_t i = 0; i < e.size(); ++i) d[i] = d[i] + step * change[i];
  }
  return d;
}

}  // namespace

std::array<double, 4> corner_charges(const Discretisation& space, mesh::LocalElement element,
                                     const ElementFields& fields) {
  const element::Shape shape = space.part.shape(space.part[element]);
  const Tensor permittivity = space.media.permittivity(space.part[element]);
  Vectors d;
  for (const EH<double>& q : fields) d.push_back(shape.is_curved() ? q.E : permittivity * q.E);
  if (shape.is_curved()) d = displacement_on_affine(space.element, shape, permittivity, d);

  Vec3<double> mean{};
  for (std::size_t node = 0; node < d.size(); ++node) {
    mean = mean + space.element.mean_weights()[node] * d[node];
  }
  const Edges<double> edges = edges_of(shape.corners());
  std::array<double, 4> charges{};
  for (int corner = 0; corner < 4; ++corner) {
    charges[corner] =
        std::copysign(si::eps0 / 6, -edges.jacobian()) * dot(mean, edges.scaled_gradient(corner));
  }
  return charges;
}

}  // namespace curlew::dg

#include "dg/cfl/element_cost.hpp"

#include "dg/operator/capabilities.hpp"
#include "element/node_counts.hpp"
#include "physics/pml.hpp"

namespace curlew::dg {
namespace {

int pole_numbers(const Material& material) {
  int numbers = 0;
  for (const signal::Pole& pole : material.poles) {
    numbers += kernels::PoleRates<double>{.resonance = pole.resonance}.numbers();
  }
  return numbers;
}

bool is_anisotropic(const Material& material, ElementKind kind) {
  return kind.is_corrected || !material.is_isotropic();
}

}  // namespace

double element_cost(const Material& material, ElementKind kind, int order) {
  // Terms are memory-bound, so they matter less at high orders, where the main kernel is compute-bound.
  const double pass = order <= 4 ? 1 : 3.5 / order;
  const double of_weights = order <= 3 ? 0.3 : order == 4 ? 0.55 : 0.9;
  const double weights = kind.is_curved || is_anisotropic(material, kind) ? of_weights : 0;
  const double term = material.is_pml ? 2.5 : material.carries_currents() ? 0.8 * pass : 0;
  return 1 + weights + term + 0.12 * pass * pole_numbers(material);
}

double cost_of_part(const Discretisation& space) {
  double cost = 0;
  for (const mesh::PartElement& element : space.part.elements) {
    cost += element_cost(space.media.material(element.regions), ElementKind::of(element), space.scheme.order);
  }
  return cost;
}

double mean_element_cost(const Discretisation& space) {
  return space.ranks.sum(cost_of_part(space)) / static_cast<double>(space.part.outline.element_count);
}

double element_bytes(const Material& material, ElementKind kind, const Scheme& scheme) {
  const int points = element::quadrature_points(scheme.order);
  int numbers = is_anisotropic(material, kind) ? 12 * points : kind.is_curved ? 6 * points : 0;
  if (material.is_pml) {
    const int geometry = kernels::PmlAdes<double>::strength_numbers +
                         (kind.is_curved ? kernels::PmlAdes<double>::turn_numbers : 0);
    numbers += points *
               (geometry + 2 * (field_components + w_count(kernels::PmlPart::edge) + pole_numbers(material)));
  } else {
    numbers += 2 * element::nodes_per_element(scheme.order) * pole_numbers(material);
  }
  return device_bytes_per_element(scheme) + numbers * real_bytes(scheme.precision);
}

}  // namespace curlew::dg

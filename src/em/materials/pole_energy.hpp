// The energy stored in a dispersive medium: a quadratic form in its ADE variables, integrated over elements.
#pragma once

#include "core/mat3.hpp"
#include "physics/field_layout.hpp"

namespace curlew::em {

/// One item is a row of one element's mass matrix factor or, if the element is curved, a quadrature point.
template <class T>
struct PoleEnergy {
  static constexpr int most_coupled = 32;

  struct Element {
    double scale;               ///< converts the form's mean to joules
    std::int64_t first_metric;  ///< -1 for an affine element
  };

  kernels::NodeItems items;
  kernels::NodeItems nodes;  ///< of the state, which is [variable][axis][item]
  const T *first, *second;   ///< the same state for an energy, or the two of an inner product
  const Element* elements;
  const T* mass_factor;    ///< [row][node]
  const T* to_quadrature;  ///< [point][node], times the square roots of the weights
  const Mat3<T>* metrics;
  int lone, coupled;      ///< the counts of uncoupled and coupled variables, in that order
  const double* weights;  ///< one for each lone variable, and then the symmetric matrix of the others

  CURLEW_HOST_DEVICE double operator()(std::int64_t item) const {
    const kernels::NodeItems::Item at = items[item];
    if (at.entry >= items.entries) return 0;
    const Element element = elements[at.entry];
    const bool is_curved = element.first_metric >= 0;
    if (!is_curved && at.node >= nodes.nodes) return 0;
    const T* const row = (is_curved ? to_quadrature : mass_factor) + at.node * nodes.nodes;
    const auto value_of = [&](const T* state, int variable) {
      Vec3<T> sum{};
      for (int node = 0; node < nodes.nodes; ++node) {
        const T* const own = state + 3 * variable * nodes.count() + nodes.number(at.entry, node);
        sum = sum + row[node] * Vec3<T>{own[0], own[nodes.count()], own[2 * nodes.count()]};
      }
      return convert<double>(sum);
    };
    const auto product = [&](const Vec3<double>& a, const Vec3<double>& b) {
      return dot(a, is_curved ? convert<double>(metrics[element.first_metric + at.node]) * b : b);
    };

    double form = 0;
    for (int i = 0; i < lone; ++i) {
      const Vec3<double> value = value_of(first, i);
      form += weights[i] * product(value, first == second ? value : value_of(second, i));
    }
    Vec3<double> values[most_coupled];
    for (int i = 0; i < coupled; ++i) values[i] = value_of(first, lone + i);
    for (int i = 0; i < coupled; ++i) {
      Vec3<double> weighted{};
      for (int j = 0; j < coupled; ++j) weighted = weighted + weights[lone + i * coupled + j] * values[j];
      form += product(weighted, first == second ? values[i] : value_of(second, lone + i));
    }
    return element.scale * form;
  }
};

}  // namespace curlew::em

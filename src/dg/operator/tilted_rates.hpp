#pragma once

#include "core/mat3.hpp"
#include "physics/field_layout.hpp"

namespace curlew::dg {

/// With the tilt a and the plain rates r,  dE/dτ = rE - ε⁻¹ a × dH/dτ  and  dH/dτ = rH + μ⁻¹ a × dE/dτ.
template <class T>
struct TiltCoupling {
  Mat3<T> of_h, of_e;  ///< ε⁻¹ a × and μ⁻¹ a ×, for the stored fields
  Mat3<T> solution;    ///< the inverse of  1 + of_h of_e
};

struct TiltedElement {
  int first, per_node;  ///< among the couplings. An affine element has one for all its nodes.
};

/// Turns the plain rates into those in tilted time. One item is one node of a slot of the whole batch.
template <class T>
struct TiltRates {
  kernels::NodeItems items;
  int first_slot;
  kernels::Batch batch;
  const TiltedElement* elements;  ///< from the first slot on
  const TiltCoupling<T>* couplings;
  kernels::FieldView<T> rates;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const kernels::NodeItems::Item at = items[item];
    const TiltedElement element = elements[batch.plain_slot(at.entry)];
    const TiltCoupling<T>& own = couplings[element.first + element.per_node * at.node];
    const EH<T> plain = rates.read(first_slot + at.entry, at.node);
    const Vec3<T> e = own.solution * (plain.E - own.of_h * plain.H);
    rates.write(first_slot + at.entry, at.node, EH<T>{e, plain.H + own.of_e * e});
  }
};

}  // namespace curlew::dg

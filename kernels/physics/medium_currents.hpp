// The currents that E drives in a medium: conduction, and an ADE for each pole of the permittivity.
// They are pointwise and isotropic, so they also hold for a curved element's stored (covariant) fields.
#pragma once

#include "physics/out_of_line.hpp"
#include "physics/term_views.hpp"

namespace curlew::kernels {

/// A pole of any kind:  du/dt = drive E - decay u - resonance v,  dv/dt = resonance u,
/// J = current u + current_of_v v. Without a resonance there is no v.
template <class T>
struct PoleRates {
  T drive, decay, resonance, current, current_of_v;

  CURLEW_HOST_DEVICE bool has_v() const { return resonance != 0; }
  CURLEW_HOST_DEVICE int numbers() const { return has_v() ? 6 : 3; }
};

/// One medium at one node. The state is [variable][axis], `stride` apart.
template <class T>
struct MediumResponse {
  T conductivity;
  const PoleRates<T>* poles;
  int pole_count;

  /// Advances the ADEs, and returns the total current density.
  template <class Value>
  CURLEW_HOST_DEVICE Vec3<Value> advance(const Vec3<Value>& e, const TermState<T>& state, std::int64_t first,
                                         std::int64_t stride) const {
    using Variable = typename TermState<T>::template Variable<Value>;
    Vec3<Value> current = in_all_lanes<Value>(conductivity) * e;
    for (int i = 0; i < pole_count; ++i) {
      const PoleRates<T> pole = poles[i];
      const PoleRates<Value> rates{in_all_lanes<Value>(pole.drive), in_all_lanes<Value>(pole.decay),
                                   in_all_lanes<Value>(pole.resonance), in_all_lanes<Value>(pole.current),
                                   in_all_lanes<Value>(pole.current_of_v)};
      // All loads come before the first store, which might alias them.
      Variable u[3];
      Variable v[3] = {};
      CURLEW_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        u[axis] = state.template load<Value>(first + axis * stride);
        if (pole.has_v()) v[axis] = state.template load<Value>(first + (3 + axis) * stride);
      }
      CURLEW_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        state.advance(first + axis * stride, u[axis],
                      rates.drive * e[axis] - rates.decay * u[axis].value - rates.resonance * v[axis].value);
        if (pole.has_v()) {
          state.advance(first + (3 + axis) * stride, v[axis], rates.resonance * u[axis].value);
        }
        current[axis] += rates.current * u[axis].value + rates.current_of_v * v[axis].value;
      }
      first += pole.numbers() * stride;
    }
    return current;
  }
};

/// The constants of one medium's ADEs at the nodes of a list of elements.
template <class T>
struct MediumAdes {
  NodeItems items;
  MediumResponse<T> medium;
  Mat3<T> inverse_permittivity;
  const Mat3<T>* mapped_inverses;  ///< per item, for curved anisotropic elements; or null

  /// Advances the ADEs at a node, and returns the current density.
  template <class Value>
  CURLEW_HOST_DEVICE Vec3<Value> advance(const TermState<T>& state, std::int64_t item, int column,
                                         const Vec3<Value>& e) const {
    return medium.advance(e, state, state.start_of(column) + item, items.count());
  }

  /// A current's term in the rate of E.
  CURLEW_HOST_DEVICE Vec3<T> rate_of(const Vec3<T>& current, std::int64_t item) const {
    return -((mapped_inverses != nullptr ? mapped_inverses[item] : inverse_permittivity) * current);
  }
};

/// The medium as a pass of its own. One item is one node.
template <class T>
struct MediumCurrents {
  MediumAdes<T> ades;
  const int* elements;
  FieldView<const T> fields;
  RateSink<T> rates;
  TermState<T> state;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item, int column) const {
    const NodeItems::Item at = ades.items[item];
    if (at.entry >= ades.items.entries) return;
    const int element = elements[at.entry];
    const Vec3<T> e = fields.column(column).read(element, at.node).E;
    rates.column(column).add(element, at.node, ades.rate_of(ades.advance(state, item, column, e), item));
  }
};

}  // namespace curlew::kernels

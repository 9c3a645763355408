// The perfectly matched layer, as a medium. Each axis is stretched by  s = 1 + σ / (α + jω),  which
// multiplies ε and μ along x by  sy sz / sx.  For each component F of E and H that product is  F + u,  where
//   du/dt = (σy + σz - σx) F + σy σz w - (α + σx) u,     dw/dt = F - α w,
// and du/dt is taken from the rate of F. Only where two layers cross is there a w.
#pragma once

#include "core/mat3.hpp"
#include "physics/medium_currents.hpp"
#include "physics/term_views.hpp"

namespace curlew {

/// One item is one node. The state is u, then w, then the medium's, each as [component][item].
template <class T, bool has_edges>
struct MatchedLayer {
  static constexpr int own_numbers = (has_edges ? 2 : 1) * field_components;

  NodeItems items;
  const int* elements;
  const T* strengths;  ///< σ, as [axis][item]
  T shift;             ///< α
  const Mat3<T>*
      to_axes;  ///< from each item's stored fields; null if they are along the layer's axes already
  MediumResponse<T> medium;
  Vec3<T> inverse_permittivity;
  FieldView<const T> fields;
  RateSink<T> rates;
  TermState<T> state;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const NodeItems::Item at = items[item];
    if (at.entry >= items.entries) return;
    const int element = elements[at.entry];
    const std::int64_t stride = items.count();

    // All loads come before the first store, which might alias them.
    EH<T> q = fields.read(element, at.node);
    const T sigma[3] = {strengths[item], strengths[item + stride], strengths[item + 2 * stride]};
    typename TermState<T>::Variable memory[own_numbers];
    for (int i = 0; i < own_numbers; ++i) memory[i] = state.load(item + i * stride);
    if (to_axes != nullptr) q = {to_axes[item] * q.E, to_axes[item] * q.H};

    const T values[field_components] = {q.E.x, q.E.y, q.E.z, q.H.x, q.H.y, q.H.z};
    T u_rates[field_components];
    for (int i = 0; i < field_components; ++i) {
      const T along = sigma[i % 3], first_across = sigma[(i + 1) % 3], second_across = sigma[(i + 2) % 3];
      u_rates[i] = (first_across + second_across - along) * values[i] - (shift + along) * memory[i].value;
      if constexpr (has_edges) {
        const auto& w = memory[field_components + i];
        u_rates[i] += first_across * second_across * w.value;
        state.advance(item + (field_components + i) * stride, w, values[i] - shift * w.value);
      }
      state.advance(item + i * stride, memory[i], u_rates[i]);
    }

    const Vec3<T> stretched_e = q.E + Vec3<T>{memory[0].value, memory[1].value, memory[2].value};
    const Vec3<T> current = medium.advance(stretched_e, state, item + own_numbers * stride, stride);
    EH<T> rate{{}, {-u_rates[3], -u_rates[4], -u_rates[5]}};
    for (int axis = 0; axis < 3; ++axis) {
      rate.E[axis] = -u_rates[axis] - inverse_permittivity[axis] * current[axis];
    }
    if (to_axes != nullptr) {
      const Mat3<T> to_stored = inverse(to_axes[item]);
      rate = {to_stored * rate.E, to_stored * rate.H};
    }
    rates.add(element, at.node, rate);
  }
};

template <class T>
using LayerSides = MatchedLayer<T, false>;
template <class T>
using LayerEdges = MatchedLayer<T, true>;

}  // namespace curlew

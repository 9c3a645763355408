// The perfectly matched layer, as a medium. Each axis is stretched by  s = 1 + σ / (α + jω),  which
// multiplies ε and μ along x by  sy sz / sx.  For each component F of E and H that product is  F + u,  where
//   du/dt = (σy + σz - σx) F + σy σz w - (α + σx) u,     dw/dt = F - α w,
// and du/dt is taken from the rate of F. Only where two layers cross is there a w.
//
// All this happens at the quadrature's points, so that the medium stays symmetric, as the mass matrix is.
// Node by node it does not, and fields grow at late times.
#pragma once

#include "core/mat3.hpp"
#include "physics/medium_currents.hpp"
#include "physics/term_views.hpp"

namespace curlew {

/// One item is one quadrature point. The state is u, then w, then the medium's, each as [component][item].
template <class T>
struct MatchedLayer {
  CURLEW_HOST_DEVICE static constexpr int own_numbers(bool has_edges) {
    return (has_edges ? 2 : 1) * field_components;
  }

  NodeItems items;
  const int* elements;
  const T* strengths;  ///< σ, as [axis][item]
  T shift;             ///< α
  /// From the stored fields, as [row][column][item]; null if they are along the layer's axes already.
  const T* to_axes;
  MediumResponse<T> medium;
  Vec3<T> inverse_permittivity;
  FieldView<const T> fields;
  RateSink<T> rates;
  TermState<T> state;

  /// Advances the item's state, and returns its share of the rates. `Value` may be a vector of items.
  template <bool has_edges, class Value>
  CURLEW_HOST_DEVICE EH<Value> advance(std::int64_t item, const EH<Value>& stored) const {
    if (to_axes == nullptr) return advance_along_axes<has_edges>(item, stored);
    const auto row = [&](int i) { return vector_at<Value>(to_axes + 3 * i * items.count(), item); };
    const Mat3<Value> turn{row(0), row(1), row(2)};
    const EH<Value> rate = advance_along_axes<has_edges>(item, EH<Value>{turn * stored.E, turn * stored.H});
    const Mat3<Value> back = inverse(turn);
    return {back * rate.E, back * rate.H};
  }

 private:
  template <class Value>
  CURLEW_HOST_DEVICE Vec3<Value> vector_at(const T* table, std::int64_t item) const {
    const std::int64_t stride = items.count();
    return {load<Value>(table + item), load<Value>(table + item + stride),
            load<Value>(table + item + 2 * stride)};
  }

  template <bool has_edges, class Value>
  CURLEW_HOST_DEVICE EH<Value> advance_along_axes(std::int64_t item, const EH<Value>& q) const {
    constexpr int numbers = own_numbers(has_edges);
    const std::int64_t stride = items.count();

    // All loads come before the first store, which might alias them.
    const Vec3<Value> sigma = vector_at<Value>(strengths, item);
    typename TermState<T>::template Variable<Value> memory[numbers];
    for (int i = 0; i < numbers; ++i) memory[i] = state.template load<Value>(item + i * stride);

    const Value values[field_components] = {q.E.x, q.E.y, q.E.z, q.H.x, q.H.y, q.H.z};
    Value u_rates[field_components];
    for (int i = 0; i < field_components; ++i) {
      const Value along = sigma[i % 3], first_across = sigma[(i + 1) % 3], second_across = sigma[(i + 2) % 3];
      u_rates[i] = (first_across + second_across - along) * values[i] - (shift + along) * memory[i].value;
      if constexpr (has_edges) {
        const auto& w = memory[field_components + i];
        u_rates[i] += first_across * second_across * w.value;
        state.advance(item + (field_components + i) * stride, w, values[i] - shift * w.value);
      }
      state.advance(item + i * stride, memory[i], u_rates[i]);
    }

    const Vec3<Value> stretched_e = q.E + Vec3<Value>{memory[0].value, memory[1].value, memory[2].value};
    const Vec3<Value> current = medium.advance(stretched_e, state, item + numbers * stride, stride);
    EH<Value> rate{{}, {-u_rates[3], -u_rates[4], -u_rates[5]}};
    for (int axis = 0; axis < 3; ++axis) {
      rate.E[axis] = -u_rates[axis] - inverse_permittivity[axis] * current[axis];
    }
    return rate;
  }
};

}  // namespace curlew

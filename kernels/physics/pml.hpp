// The uniaxial PML, with a complex frequency shift. Each axis is stretched by  s = 1 + σ / (α + jω),  which
// multiplies ε and μ along x by  sy sz / sx.  For each component F of E and H that product is  F + u,  with
//   du/dt = (σy + σz - σx) F + w - (α + σx) u,     dw/dt = σy σz F - α w,
// and du/dt is subtracted from the rate of F.
//
// These ADEs are solved at the quadrature points, which keeps the medium symmetric, like the mass matrix.
// Collocation at the nodes does not, and is unstable at late times.
#pragma once

#include "core/mat3.hpp"
#include "physics/medium_currents.hpp"
#include "physics/out_of_line.hpp"
#include "physics/term_views.hpp"

namespace curlew::kernels {

/// Where 1, 2 or 3 PMLs overlap. A side has no w, an edge has w along itself, and a corner all three.
enum class PmlPart { side, edge, corner };

CURLEW_HOST_DEVICE constexpr int w_count(PmlPart part) {
  return part == PmlPart::side ? 0 : part == PmlPart::edge ? 2 : field_components;
}

/// Indexes values at the quadrature points of a list of elements, as [tile][number][point][lane].
struct PointTable {
  int points, numbers;

  CURLEW_HOST_DEVICE int stride() const { return points * tile_size; }
  CURLEW_HOST_DEVICE int per_tile() const { return numbers * stride(); }
  CURLEW_HOST_DEVICE std::int64_t first(int entry, int point) const {
    return std::int64_t{entry / tile_size} * per_tile() + (point * tile_size + entry % tile_size);
  }
  std::int64_t size(int entries) const { return first(padded_to(tile_size, entries), 0); }
};

/// The constants of the PML's ADEs on a list of elements.
template <class T>
struct PmlAdes {
  static constexpr int strength_numbers = 3, turn_numbers = 9;

  PmlPart part;
  /// σ along each axis, then the 3 × 3 transform to the PML's axes if the stored fields need one.
  const T* geometry;
  PointTable geometry_table;
  PointTable state_table;  ///< u, then w, then the medium's
  T shift;                 ///< α
  MediumResponse<T> medium;
  Vec3<T> inverse_permittivity;

  /// Advances the ADEs at a point, and returns their term in the rates. `Value` may be a SIMD vector.
  template <class Value>
  CURLEW_HOST_DEVICE EH<Value> advance(const TermState<T>& state, int entry, int column, int point,
                                       EH<Value> q) const {
    const int stride = geometry_table.stride();
    const T* const numbers = geometry + geometry_table.first(entry, point);
    const auto row = [&](int i) { return load_vector<Value>(numbers + 3 * i * stride, stride); };
    const auto turn = [&] { return Mat3<Value>{row(1), row(2), row(3)}; };
    const bool is_turned = geometry_table.numbers > strength_numbers;
    if (is_turned) q = {turn() * q.E, turn() * q.H};
    const EH<Value> rate =
        advance_along_axes(state, state.start_of(column) + state_table.first(entry, point), row(0), q);
    if (!is_turned) return rate;
    const Mat3<Value> back = inverse(turn());
    return {back * rate.E, back * rate.H};
  }

 private:
  template <class Value>
  CURLEW_HOST_DEVICE EH<Value> advance_along_axes(const TermState<T>& state, std::int64_t first,
                                                  const Vec3<Value>& sigma, const EH<Value>& q) const {
    using Variable = typename TermState<T>::template Variable<Value>;
    const int stride = state_table.stride();
    const auto alpha = in_all_lanes<Value>(shift);
    const Value values[field_components] = {q.E.x, q.E.y, q.E.z, q.H.x, q.H.y, q.H.z};

    // All loads come before the first store, which might alias them.
    Variable u[field_components];
    Value rates[field_components];
    CURLEW_UNROLL
    for (int i = 0; i < field_components; ++i) u[i] = state.template load<Value>(first + i * stride);
    CURLEW_UNROLL
    for (int i = 0; i < field_components; ++i) {
      const int axis = i % 3;
      rates[i] = (sigma[(axis + 1) % 3] + sigma[(axis + 2) % 3] - sigma[axis]) * values[i] -
                 (alpha + sigma[axis]) * u[i].value;
    }

    const Vec3<Value> crossings{sigma.y * sigma.z, sigma.z * sigma.x, sigma.x * sigma.y};
    const std::int64_t first_w = first + field_components * stride;
    if (part == PmlPart::edge) {
      const Variable w[2] = {state.template load<Value>(first_w),
                             state.template load<Value>(first_w + stride)};
      CURLEW_UNROLL
      for (int i = 0; i < field_components; ++i) rates[i] += where_positive(crossings[i % 3], w[i / 3].value);
      state.advance(first_w, w[0], dot(crossings, q.E) - alpha * w[0].value);
      state.advance(first_w + stride, w[1], dot(crossings, q.H) - alpha * w[1].value);
    } else if (part == PmlPart::corner) {
      Variable w[field_components];
      CURLEW_UNROLL
      for (int i = 0; i < field_components; ++i) w[i] = state.template load<Value>(first_w + i * stride);
      CURLEW_UNROLL
      for (int i = 0; i < field_components; ++i) {
        rates[i] += w[i].value;
        state.advance(first_w + i * stride, w[i], crossings[i % 3] * values[i] - alpha * w[i].value);
      }
    }
    CURLEW_UNROLL
    for (int i = 0; i < field_components; ++i) state.advance(first + i * stride, u[i], rates[i]);

    const Vec3<Value> stretched_e = q.E + Vec3<Value>{u[0].value, u[1].value, u[2].value};
    const Vec3<Value> current = medium.advance(stretched_e, state, first_w + w_count(part) * stride, stride);
    EH<Value> rate{{}, {-rates[3], -rates[4], -rates[5]}};
    CURLEW_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      rate.E[axis] = -rates[axis] - in_all_lanes<Value>(inverse_permittivity[axis]) * current[axis];
    }
    return rate;
  }
};

/// The PML as a pass of its own.
template <class T>
struct Pml {
  int entries, columns;
  const int* elements;
  PmlAdes<T> ades;
  FieldView<const T> fields;
  RateSink<T> rates;
  TermState<T> state;
};

}  // namespace curlew::kernels

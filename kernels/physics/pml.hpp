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

template <class T>
struct Pml {
  static constexpr int strength_numbers = 3, turn_numbers = 9;

  int entries, columns;
  const int* elements;
  PmlPart part;
  /// σ along each axis, then the 3 × 3 transform to the PML's axes if the stored fields need one.
  const T* geometry;
  PointTable geometry_table;
  PointTable state_table;  ///< u, then w, then the medium's
  T shift;                 ///< α
  MediumResponse<T> medium;
  Vec3<T> inverse_permittivity;
  FieldView<const T> fields;
  RateSink<T> rates;
  TermState<T> state;

  /// Advances the ADEs at a point, and returns their term in the rates. `Value` may be a SIMD vector.
  template <PmlPart own_part, class Value>
  CURLEW_HOST_DEVICE EH<Value> advance(int entry, int column, int point, const EH<Value>& stored) const {
    const int stride = geometry_table.stride();
    const T* const numbers = geometry + geometry_table.first(entry, point);
    const auto row = [&](int i) { return load_vector<Value>(numbers + 3 * i * stride, stride); };
    const std::int64_t first = state.start_of(column) + state_table.first(entry, point);
    if (geometry_table.numbers == strength_numbers) {
      return advance_along_axes<own_part>(first, row(0), stored);
    }

    const Mat3<Value> turn{row(1), row(2), row(3)};
    const EH<Value> rate =
        advance_along_axes<own_part>(first, row(0), EH<Value>{turn * stored.E, turn * stored.H});
    const Mat3<Value> back = inverse(turn);
    return {back * rate.E, back * rate.H};
  }

 private:
  template <PmlPart own_part, class Value>
  CURLEW_HOST_DEVICE EH<Value> advance_along_axes(std::int64_t first, const Vec3<Value>& sigma,
                                                  const EH<Value>& q) const {
    constexpr int numbers = field_components + w_count(own_part);
    const int stride = state_table.stride();

    // All loads come before the first store, which might alias them.
    typename TermState<T>::template Variable<Value> memory[numbers];
    for (int i = 0; i < numbers; ++i) memory[i] = state.template load<Value>(first + i * stride);
    const auto* const w = memory + field_components;

    const auto alpha = in_all_lanes<Value>(shift);
    const Vec3<Value> crossings{sigma.y * sigma.z, sigma.z * sigma.x, sigma.x * sigma.y};
    const Value values[field_components] = {q.E.x, q.E.y, q.E.z, q.H.x, q.H.y, q.H.z};
    Value rates_of[numbers];
    for (int i = 0; i < field_components; ++i) {
      const int axis = i % 3;
      rates_of[i] = (sigma[(axis + 1) % 3] + sigma[(axis + 2) % 3] - sigma[axis]) * values[i] -
                    (alpha + sigma[axis]) * memory[i].value;
      if constexpr (own_part == PmlPart::edge) {
        rates_of[i] += crossings[axis] > 0 ? w[i / 3].value : Value{};
      }
      if constexpr (own_part == PmlPart::corner) {
        rates_of[i] += w[i].value;
        rates_of[field_components + i] = crossings[axis] * values[i] - alpha * w[i].value;
      }
    }
    if constexpr (own_part == PmlPart::edge) {
      rates_of[field_components] = dot(crossings, q.E) - alpha * w[0].value;
      rates_of[field_components + 1] = dot(crossings, q.H) - alpha * w[1].value;
    }
    for (int i = 0; i < numbers; ++i) state.advance(first + i * stride, memory[i], rates_of[i]);

    const Vec3<Value> stretched_e = q.E + Vec3<Value>{memory[0].value, memory[1].value, memory[2].value};
    const Vec3<Value> current = medium.advance(stretched_e, state, first + numbers * stride, stride);
    EH<Value> rate{{}, {-rates_of[3], -rates_of[4], -rates_of[5]}};
    for (int axis = 0; axis < 3; ++axis) {
      rate.E[axis] = -rates_of[axis] - in_all_lanes<Value>(inverse_permittivity[axis]) * current[axis];
    }
    return rate;
  }
};

}  // namespace curlew::kernels

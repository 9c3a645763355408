#pragma once

#include "physics/out_of_line.hpp"
#include "physics/term_views.hpp"

namespace curlew::em {

/// A resistor in parallel with an inductor.
template <class T>
struct Rung {
  T resistance, pole;
};

/// Rungs in series, whose inductors' currents lie `stride` apart in a term's state. They are read many at a
/// time, since a wall's kernel is short, and would spend its time waiting for each.
template <class T>
struct LadderRungs {
  static constexpr int at_a_time = 12;

  const Rung<T>* rungs;
  int count;
  std::int64_t first, stride;

  /// The drop along them, without its sign, if no current came from outside.
  CURLEW_HOST_DEVICE T stored_drop(const kernels::TermState<T>& state) const {
    T drop = 0;
    for (int start = 0; start < count; start += at_a_time) {
      CURLEW_UNROLL
      for (int i = 0; i < at_a_time; ++i) {
        const int k = std::min(start + i, count - 1);
        const T own = rungs[k].resistance * state.peek(first + k * stride);
        drop += start + i < count ? own : 0;
      }
    }
    return drop;
  }

  /// Returns the drop along them.
  CURLEW_HOST_DEVICE T advance(const kernels::TermState<T>& state, T current, T rate_unit) const {
    T drop = 0;
    for (int start = 0; start < count; start += at_a_time) {
      typename kernels::TermState<T>::template Variable<> in_inductors[at_a_time];
      Rung<T> own[at_a_time];
      CURLEW_UNROLL
      for (int i = 0; i < at_a_time; ++i) {
        const int k = std::min(start + i, count - 1);
        in_inductors[i] = state.load(first + k * stride);
        own[i] = rungs[k];
      }
      CURLEW_UNROLL
      for (int i = 0; i < at_a_time; ++i) {
        if (start + i >= count) break;
        const T in_resistor = current - in_inductors[i].value;
        drop += own[i].resistance * in_resistor;
        state.advance(first + (start + i) * stride, in_inductors[i], rate_unit * own[i].pole * in_resistor);
      }
    }
    return drop;
  }
};

}  // namespace curlew::em

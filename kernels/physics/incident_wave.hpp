#pragma once

#include <cmath>

#include "physics/field_layout.hpp"

namespace curlew {

/// One node of a face, as the element on one side sees it.
template <class T>
struct LitNode {
  int element_beyond, node_beyond;
  EH<T> incident;  ///< for a waveform of 1, as stored fields; negative if the total field is beyond
  double delay;    ///< in samples of the waveform
};

/// Sets the ghosts on the surface between total and scattered field: what is beyond, with a plane wave added
/// or taken away. One item is one LitNode.
template <class T>
struct IncidentWave {
  /// A waveform is interpolated between so many samples.
  static constexpr int stencil = 6;

  const LitNode<T>* nodes;
  const T* waveform;
  double now;     ///< in samples
  bool is_first;  ///< a later wave adds to what the first has set
  FieldView<const T> fields;
  EH<T>* ghosts;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const LitNode<T> at = nodes[item];
    const EH<T> beyond = is_first ? fields.read(at.element_beyond, at.node_beyond) : ghosts[item];
    ghosts[item] = beyond + value_at(now - at.delay) * at.incident;
  }

 private:
  CURLEW_HOST_DEVICE T value_at(double place) const {
    const int first = static_cast<int>(place) - (stencil / 2 - 1);
    const auto x = static_cast<T>(place - first);
    T sum = 0;
    for (int i = 0; i < stencil; ++i) {
      T term = waveform[first + i];
      for (int j = 0; j < stencil; ++j) {
        if (j != i) term *= (x - static_cast<T>(j)) * (1 / static_cast<T>(i - j));
      }
      sum += term;
    }
    return sum;
  }
};

}  // namespace curlew

#pragma once

#include <cmath>

#include "physics/stage_time.hpp"
#include "physics/term_views.hpp"

namespace curlew::em {

/// One node of the TF/SF surface, as the element on one side sees it.
template <class T>
struct LitNode {
  int neighbour, neighbour_node;
  EH<T> incident;  ///< for a unit waveform, as stored; negated if the neighbour holds the total field
  double delay;    ///< in samples of the waveform
};

/// The TF/SF source: sets each ghost to the neighbour's trace, plus or minus the incident plane wave. One
/// item is one LitNode.
template <class T>
struct IncidentWave {
  /// The number of samples in the waveform's interpolation stencil.
  static constexpr int stencil = 6;

  const LitNode<T>* nodes;   ///< [column][item]
  const double* waveform;    ///< a ring buffer; double, since the stage's weights nearly cancel
  int ring_size;             ///< a power of two
  kernels::StepValue start;  ///< in samples; negative once the wave has passed
  kernels::StageTime now;    ///< in samples after the start
  bool is_first;             ///< later waves add to the ghosts that the first has set
  kernels::FieldView<const T> fields;
  kernels::Ghosts<T> ghosts;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item, int column) const {
    const LitNode<T> at = nodes[column * ghosts.column_size + item];
    EH<T>& ghost = ghosts.column(column)[item];
    const EH<T> beyond = is_first ? fields.column(column).read(at.neighbour, at.neighbour_node) : ghost;
    const double first_place = start();
    double strength = 0;
    for (int i = 0; first_place >= 0 && i < now.samples; ++i) {
      strength += now.weights[i] * value_at(first_place + now.times[i] - at.delay);
    }
    ghost = beyond + static_cast<T>(strength) * at.incident;
  }

 private:
  /// Interpolates the waveform by Newton's forward differences.
  CURLEW_HOST_DEVICE double value_at(double place) const {
    const auto truncated = static_cast<std::int64_t>(place);
    const std::int64_t index = truncated - (place < 0 ? 1 : 0) - (stencil / 2 - 1);
    const auto first = static_cast<double>(index);
    double differences[stencil];
    for (int i = 0; i < stencil; ++i) differences[i] = waveform[(index + i) & (ring_size - 1)];
    for (int order = 1; order < stencil; ++order) {
      for (int i = stencil - 1; i >= order; --i) differences[i] -= differences[i - 1];
    }
    double sum = differences[stencil - 1];
    for (int i = stencil - 2; i >= 0; --i) sum = differences[i] + (place - first - i) * (1.0 / (i + 1)) * sum;
    return sum;
  }
};

}  // namespace curlew::em

#pragma once

#include "physics/term_views.hpp"

namespace curlew::em {

struct NeighbourNode {
  int element, node;
};

/// The TF/SF source in a layered background. Each ghost is the neighbour's trace plus a few patterns, each
/// times its own signal. One item is one node, as the element on one side sees it.
template <class T>
struct LayeredWave {
  const NeighbourNode* neighbours;
  const EH<T>* patterns;  ///< [signal][item]
  const double* signals;  ///< null if the source is off
  std::int64_t signal_count;
  kernels::FieldView<const T> fields;
  kernels::Ghosts<T> ghosts;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item, int column) const {
    EH<T> ghost = fields.column(column).read(neighbours[item].element, neighbours[item].node);
    for (std::int64_t i = 0; signals != nullptr && i < signal_count; ++i) {
      ghost = ghost + static_cast<T>(signals[i]) * patterns[i * ghosts.column_size + item];
    }
    ghosts.column(column)[item] = ghost;
  }
};

}  // namespace curlew::em

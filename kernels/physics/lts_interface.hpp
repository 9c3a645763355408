// The interface between two levels of local time stepping (LTS).
//
// Stage k of a step h reads a polynomial of degree k in h L, times the fields. So what a neighbour with
// another step would have had in this stage is a blend of what it did have in its own stages.
#pragma once

#include "physics/field_layout.hpp"
#include "physics/out_of_line.hpp"

namespace curlew::kernels {

/// The inputs of a step's five stages, and its result.
inline constexpr int traces_per_step = 6;

/// How one stage makes its ghosts from a neighbour's traces. The default copies the present trace.
struct TraceBlend {
  int latest = 0;  ///< the trace that the neighbour's fields hold now; -1 for none
  int count = 1;   ///< of the traces that have a weight
  std::array<double, traces_per_step> weights{1};
};

struct InterfaceFace {
  int element;
  int first_node;  ///< where its list of nodes starts
};

/// Records the neighbour's latest trace, and sets the ghost. One item is one node of one face.
template <class T>
struct BlendTraces {
  FieldView<const T> fields;
  const InterfaceFace* faces;
  const std::uint8_t* node_lists;
  int nodes_per_face;
  std::int64_t items;
  EH<T>* traces;      ///< [trace][item]
  int latest, count;  ///< see TraceBlend
  T weights[traces_per_step];
  EH<T>* ghosts;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    EH<T> newest{};
    if (latest >= 0) {
      // No device holds 2^32 of these, and a GPU divides longer numbers slowly.
      const auto number = static_cast<unsigned>(item) / nodes_per_face;
      const InterfaceFace face = faces[number];
      newest = fields.read(face.element,
                           node_lists[face.first_node + (item - std::int64_t{number} * nodes_per_face)]);
    }
    const auto trace = [&](int i) {
      EH<T> own = newest;
      if (i != latest) own = traces[i * items + item];
      return own;
    };
    // The weights add up to 1, and differences lose fewer digits.
    const EH<T> first = trace(0);
    EH<T> change{};
    CURLEW_UNROLL
    for (int i = 1; i < traces_per_step; ++i) {
#ifndef __CUDA_ARCH__  // A GPU reads all at once, rather than wait for each.
      if (i >= count) break;
#endif
      change = change + weights[i] * (trace(i < count ? i : 0) - first);
    }
    if (latest >= 0) traces[latest * items + item] = newest;
    ghosts[item] = first + change;
  }
};

/// The same for a main kernel that blends each tile's ghosts itself.
template <class T>
struct BlendByTile {
  struct alignas(8) Faces {
    int begin, end;
  };

  BlendTraces<T> blend;
  const Faces* faces;  ///< for each of the level's tiles in the batch; null if it has none to blend
};

}  // namespace curlew::kernels

// The CPU's main kernel, for one tile. It is compiled for several instruction sets, and the best one that
// the processor has is chosen at run time.
#pragma once

#include "cpu/face_offsets.hpp"
#include "element/node_counts.hpp"
#include "physics/low_storage_update.hpp"
#include "physics/pml.hpp"

namespace curlew::kernels::cpu {

/// A matrix product keeps this many rows in registers.
inline constexpr int row_block = 4;

template <class T>
struct TileJob {
  OperatorView<T> op;
  OperatorInput<T> input;
  int end_tile;
  bool exceeds_cache;
  const FaceOffsets* face_offsets;
  int lower_nodes;           ///< the node count of the next lower order
  const T* derivatives;      ///< at the lower nodes: [row block][column][r s t][row]
  const T* raise;            ///< from the lower nodes: [row block][column][row]
  const T* lift;             ///< the same
  const T* to_quadrature;    ///< the same
  const T* from_quadrature;  ///< the same
  T* at_nodes;               ///< scratch for a tile's fields, and later the sum of curl and lift
  T* operands;               ///< scratch for a tile's values at its nodes, face nodes or quadrature points
  T* curl;                   ///< scratch for a tile's curl, and later its rates by element
};

/// The PML's work. Here a tile is eight consecutive entries of the PML's element list.
template <class T>
struct PmlJob {
  Pml<T> pml;
  const T* to_quadrature;
  const T* from_quadrature;
  T* at_points;  ///< scratch
  T* at_nodes;   ///< scratch
};

template <class T>
struct TileKernels {
  void (*whole_stage)(const TileJob<T>& job, int tile, const LowStorageUpdate<T>& update);
  void (*set_volume_rates)(const TileJob<T>& job, int tile, T* rates);
  void (*add_surface_rates)(const TileJob<T>& job, int tile, T* rates);
  void (*weigh_rates)(const TileJob<T>& job, int tile, T* rates);
  void (*add_pml_rates)(const PmlJob<T>& job, int tile, int column);
};

struct InstructionSet {
  const char* name;
  TileKernels<float> in_single;
  TileKernels<double> in_double;
  /// Runs `rounds` rounds of pure arithmetic, to measure the peak rate. Returns the FLOP count.
  double (*multiply_and_add)(int rounds);
};

InstructionSet best_instruction_set();

template <class T>
TileKernels<T> best_kernels() {
  if constexpr (std::is_same_v<T, float>) {
    return best_instruction_set().in_single;
  } else {
    return best_instruction_set().in_double;
  }
}

/// Scratch for one tile at the highest order: at most 97 kB. Each thread keeps three on its stack.
template <class T>
struct alignas(64) Scratch {
  static constexpr int rows =
      std::max(faces_per_element * element::nodes_per_face(element::highest_order),
               padded_to(row_block, element::quadrature_points(element::highest_order)));
  std::array<T, FieldLayout::by_lane(rows).values_per_tile()> values;
};

}  // namespace curlew::kernels::cpu

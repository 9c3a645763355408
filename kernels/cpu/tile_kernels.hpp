// The CPU's main kernel, for one tile. It is compiled for several instruction sets, and the best one that
// the processor has is chosen at run time.
#pragma once

#include "physics/low_storage_update.hpp"

namespace curlew::cpu {

/// A matrix product keeps this many rows in registers.
inline constexpr int row_block = 4;

template <class T>
struct TileJob {
  OperatorView<T> op;
  OperatorInput<T> input;
  const T* derivatives;      ///< [row block][column][r s t][row]
  const T* lift;             ///< [row block][column][row]
  const T* to_quadrature;    ///< the same
  const T* from_quadrature;  ///< the same
  T* operands;               ///< scratch for a tile's values at its nodes, face nodes or quadrature points
  T* products;               ///< scratch for a tile's values at whole blocks of nodes
};

template <class T>
struct TileKernels {
  void (*whole_stage)(const TileJob<T>& job, int tile, const LowStorageUpdate<T>& update);
  void (*set_volume_rates)(const TileJob<T>& job, int tile, T* rates);
  void (*add_surface_rates)(const TileJob<T>& job, int tile, T* rates);
  void (*weigh_rates)(const TileJob<T>& job, int tile, T* rates);
};

struct InstructionSet {
  const char* name;
  TileKernels<float> in_single;
  TileKernels<double> in_double;
};

InstructionSet best_instruction_set();

}  // namespace curlew::cpu

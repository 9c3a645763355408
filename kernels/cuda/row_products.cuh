// Matrix products of a size that is known only at run time. Each thread takes a few rows for one element.
#pragma once

#include "core/arithmetic.hpp"
#include "core/matrix.hpp"
#include "cuda/node_access.cuh"

namespace curlew::kernels::gpu {

inline constexpr int rows_per_thread = 4;

template <class T>
struct alignas(16) Rows {
  T at[rows_per_thread];
};

/// Packs matrices as [column][matrix][row group].
template <class T>
std::vector<T> in_columns(std::initializer_list<const Matrix*> matrices) {
  return interleaved<T>(matrices, padded_to(rows_per_thread, (*matrices.begin())->rows()));
}

/// The shared-memory stride between elements, in values. An odd number of pairs avoids bank conflicts.
CURLEW_HOST_DEVICE constexpr int operand_stride(int operands) { return 2 * (operands * pairs_per_node | 1); }

/// Adds one group of rows, which starts at `rows`, times an element's operands.
template <class T>
__device__ void add_row_products(const Rows<T>* rows, int row_groups, int columns, const T* operands,
                                 EH<T> (&sums)[rows_per_thread]) {
#pragma unroll 4
  for (int column = 0; column < columns; ++column) {
    const EH<T> operand = load_node(operands, column);
    const Rows<T> entries = rows[column * row_groups];
#pragma unroll
    for (int i = 0; i < rows_per_thread; ++i) sums[i] = sums[i] + entries.at[i] * operand;
  }
}

}  // namespace curlew::kernels::gpu

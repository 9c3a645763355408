// The kernels of a Gram matrix. See dg/dft/gram_matrix.hpp.
#pragma once

#include <cstdint>

#include "core/host_device.hpp"

namespace curlew::dg {

/// A real vector made of the real or of the imaginary parts of complex sums on the device.
struct BasisVector {
  const double* parts;
  const double* less;  ///< parts to subtract, or null
  double scale;
};

/// Copies a run of the vectors' values into [value][vector]. One item is one number.
struct InterleaveVectors {
  const BasisVector* vectors;
  int width;
  std::int64_t first_value;
  double* values;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const BasisVector own = vectors[item % width];
    const std::int64_t at = 2 * (first_value + item / width);
    values[item] = own.scale * (own.parts[at] - (own.less != nullptr ? own.less[at] : 0));
  }
};

/// Adds  leftᵀ right  to a matrix for each slice of the rows. One item is one tile of one slice's matrix.
struct AddToGram {
  static constexpr int tile = 4, slices = 32;

  std::int64_t rows;
  int left_width, right_width;  ///< multiples of the tile
  const double* left;
  const double* right;  ///< if it is `left`, the tiles below the diagonal are left out
  double* sums;         ///< [slice][left][right]

  CURLEW_HOST_DEVICE std::int64_t items() const {
    return std::int64_t{slices} * (left_width / tile) * (right_width / tile);
  }

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const int down = left_width / tile, across = right_width / tile;
    const std::int64_t slice = item / across / down;
    const std::int64_t first_left = item / across % down * tile, first_right = item % across * tile;
    if (left == right && first_right < first_left) return;
    double products[tile][tile] = {};
    for (std::int64_t row = rows * slice / slices; row < rows * (slice + 1) / slices; ++row) {
      const double* const a = left + row * left_width + first_left;
      const double* const b = right + row * right_width + first_right;
      for (int i = 0; i < tile; ++i) {
        for (int j = 0; j < tile; ++j) products[i][j] += a[i] * b[j];
      }
    }
    double* const own = sums + (slice * left_width + first_left) * right_width + first_right;
    for (int i = 0; i < tile; ++i) {
      for (int j = 0; j < tile; ++j) own[i * right_width + j] += products[i][j];
    }
  }
};

}  // namespace curlew::dg

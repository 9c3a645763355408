#pragma once

#include <cstdint>

#include "core/host_device.hpp"

namespace curlew::dg {

/// Adds up rows of numbers. One item is one column.
struct AddRows {
  const double* rows;
  int row_count;
  std::int64_t width;
  double* sums;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    double sum = 0;
    for (int row = 0; row < row_count; ++row) sum += rows[row * width + item];
    sums[item] = sum;
  }
};

}  // namespace curlew::dg

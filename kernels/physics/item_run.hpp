#pragma once

#include <cstdint>

#include "core/host_device.hpp"

namespace curlew::kernels {

/// Runs `function(item, column)` on the items from `first` on.
template <class Function>
struct ItemRun {
  std::int64_t first;
  Function function;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item, int column) const { function(first + item, column); }
};

}  // namespace curlew::kernels

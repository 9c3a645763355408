// The kernel of a sparse sign sketch. See dg/dft/power_sketch.hpp.
#pragma once

#include <cstdint>

#include "core/host_device.hpp"

namespace curlew::dg {

/// Adds up the values that each channel takes from a slice, which is short enough to stay in the cache. One
/// item is one channel of one factor of one slice.
struct SketchSlices {
  static constexpr int values_per_slice = 4096;

  int factors, channels;
  std::int64_t values_per_factor;
  const std::int64_t* starts;    ///< [slice][channel], in the entries
  const std::uint16_t* entries;  ///< twice a value's place in its slice, plus 1 if it is subtracted
  double scale;
  const double* values;  ///< [factor][value]
  double* sums;          ///< [slice][factor][channel]

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const std::int64_t slice = item / channels / factors, factor = item / channels % factors;
    const std::int64_t* const own = starts + slice * channels + item % channels;
    const double* const from = values + factor * values_per_factor + slice * values_per_slice;
    double sum = 0;
    for (std::int64_t i = own[0]; i < own[1]; ++i) sum += (1 - 2 * (entries[i] & 1)) * from[entries[i] >> 1];
    sums[item] = scale * sum;
  }
};

}  // namespace curlew::dg

#pragma once

#include "device/device.hpp"

namespace curlew::dg {

/// How a rank divides a GPU's multiprocessors. A block of the main kernel takes a whole one, so the kernels
/// of an exchange can run beside it only on those that it spares.
struct GpuShare {
  int all = 0;
  int own = 0;     ///< fewer if ranks that share the GPU must all run at once
  int spared = 0;  ///< of its own

  /// For a rank whose transports are kernels, which would like so many blocks.
  static GpuShare beside_exchange(const device::Device& device, int blocks);
  static GpuShare whole(const device::Device& device);
};

}  // namespace curlew::dg

#pragma once

#include <vector>

#include "cpu/tile_kernels.hpp"
#include "device/device.hpp"
#include "element/reference_element.hpp"

namespace curlew::kernels::cpu {

/// Interpolates the PML's fields to the quadrature points, applies its ADEs, and projects back.
template <class T>
class PmlKernel {
 public:
  PmlKernel(device::Device& device, const element::ReferenceElement& element);

  void operator()(const Pml<T>& pml) const;

 private:
  TileKernels<T> kernels_;
  std::vector<T> to_quadrature_;
  std::vector<T> from_quadrature_;
};

}  // namespace curlew::kernels::cpu

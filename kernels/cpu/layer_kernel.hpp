#pragma once

#include <vector>

#include "cpu/tile_kernels.hpp"
#include "device/device.hpp"
#include "element/reference_element.hpp"

namespace curlew::cpu {

/// Interpolates the PML's fields to the quadrature points, applies its ADEs, and projects back.
template <class T>
class LayerKernel {
 public:
  LayerKernel(Device& device, const ReferenceElement& element);

  void operator()(const MatchedLayer<T>& layer) const;

 private:
  TileKernels<T> kernels_;
  std::vector<T> to_quadrature_;
  std::vector<T> from_quadrature_;
};

}  // namespace curlew::cpu

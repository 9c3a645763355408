#pragma once

#include "device/buffer.hpp"
#include "element/reference_element.hpp"
#include "physics/matched_layer.hpp"

namespace curlew::gpu {

/// Interpolates the PML's fields to the quadrature points, applies its ADEs, and projects back.
template <class T>
class LayerKernel {
 public:
  LayerKernel(Device& device, const ReferenceElement& element);

  void operator()(const MatchedLayer<T>& layer) const;

 private:
  Device* device_;
  Buffer<T> to_quadrature_;
  Buffer<T> from_quadrature_;
};

}  // namespace curlew::gpu

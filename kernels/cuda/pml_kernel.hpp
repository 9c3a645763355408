#pragma once

#include "device/buffer.hpp"
#include "element/reference_element.hpp"
#include "physics/pml.hpp"

namespace curlew::kernels::gpu {

/// Interpolates the PML's fields to the quadrature points, applies its ADEs, and projects back.
template <class T>
class PmlKernel {
 public:
  PmlKernel(device::Device& device, const element::ReferenceElement& element);

  void operator()(const Pml<T>& pml) const;

 private:
  device::Device* device_;
  device::Buffer<T> to_quadrature_;
  device::Buffer<T> from_quadrature_;
};

}  // namespace curlew::kernels::gpu

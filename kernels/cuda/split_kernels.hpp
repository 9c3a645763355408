#pragma once

#include "device/buffer.hpp"
#include "element/reference_element.hpp"
#include "physics/operator_view.hpp"

namespace curlew::kernels::gpu {

/// The split pipeline's volume, surface and weight kernels on a GPU. They need no tensor cores.
template <class T>
class SplitKernels {
 public:
  SplitKernels(device::Device& device, const element::ReferenceElement& element, const OperatorView<T>& op);

  FieldLayout field_layout() const { return FieldLayout::by_element(op_.nodes_per_element); }
  FieldLayout residual_layout() const { return field_layout(); }

  void set_volume_rates(TileRange tiles, const OperatorInput<T>& input, T* rates) const;
  void add_surface_rates(TileRange tiles, const OperatorInput<T>& input, T* rates) const;
  /// Applies the weight-adjusted inverse mass matrix to the general tiles' rates (see weights.hpp).
  void weigh_rates(T* rates) const;

 private:
  device::Device* device_;
  OperatorView<T> op_;
  device::Buffer<T> derivatives_;
  device::Buffer<T> lift_;
  device::Buffer<T> to_quadrature_;
  device::Buffer<T> from_quadrature_;
};

}  // namespace curlew::kernels::gpu

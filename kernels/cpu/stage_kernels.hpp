#pragma once

#include <vector>

#include "cpu/tile_kernels.hpp"
#include "device/device.hpp"
#include "element/reference_element.hpp"

namespace curlew::kernels::cpu {

/// The kernels of both pipelines on the CPU, with the tiles shared among OpenMP's threads.
template <class T>
class StageKernels {
 public:
  StageKernels(device::Device& device, const element::ReferenceElement& element, const OperatorView<T>& op);

  FieldLayout field_layout() const { return FieldLayout::by_element(op_.nodes_per_element); }
  FieldLayout residual_layout() const { return field_layout(); }

  void whole_stage(TileRange tiles, const OperatorInput<T>& input, const LowStorageUpdate<T>& update) const;
  void set_volume_rates(TileRange tiles, const OperatorInput<T>& input, T* rates) const;
  void add_surface_rates(TileRange tiles, const OperatorInput<T>& input, T* rates) const;
  void weigh_rates(T* rates) const;

 private:
  template <class Kernel, class Output>
  void for_each_tile(TileRange tiles, const OperatorInput<T>& input, Kernel kernel,
                     const Output& output) const;

  OperatorView<T> op_;
  TileKernels<T> kernels_;
  FaceOffsets face_offsets_;
  int lower_nodes_;
  std::vector<T> derivatives_;
  std::vector<T> raise_;
  std::vector<T> lift_;
  std::vector<T> to_quadrature_;
  std::vector<T> from_quadrature_;
};

}  // namespace curlew::kernels::cpu

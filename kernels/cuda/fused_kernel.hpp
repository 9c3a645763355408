#pragma once

#include <optional>
#include <string>

#include "cuda/fused_plan.hpp"
#include "device/buffer.hpp"
#include "element/reference_element.hpp"

namespace curlew::kernels::gpu {

/// How a launch shares the GPU. Each block holds a multiprocessor, or a part of one, until the kernel ends.
struct LaunchRoom {
  int most_blocks;
  int least_teams = 1;  ///< in a block; more of them crowd a short range of tiles onto fewer multiprocessors
};

/// The fused pipeline's kernel on a GPU.
template <class T>
class FusedKernel {
 public:
  /// Why this rank's GPU cannot run the kernel, if it cannot.
  static std::optional<std::string> obstacle(int order, bool has_general_tiles);

  FusedKernel(device::Device& device, const element::ReferenceElement& element, const OperatorView<T>& op);

  FieldLayout field_layout() const { return FieldLayout::by_element(op_.nodes_per_element); }
  FieldLayout residual_layout() const { return FieldLayout::by_fragment(op_.nodes_per_element); }

  void whole_stage(TileRange tiles, const OperatorInput<T>& input, const LowStorageUpdate<T>& update,
                   LaunchRoom room) const;

 private:
  /// The kernel for one kind of tile.
  class Variant {
   public:
    Variant(device::Device& device, const element::ReferenceElement& element, TileKind kind);
    void launch(device::Device& device, FusedArguments<T> arguments, LowStorageUpdate<T> update,
                LaunchRoom room) const;

   private:
    CompiledKernel kernel_;
    int most_teams_;
    device::Buffer<OperatorFragment<T>> operators_;
  };

  device::Device* device_;
  OperatorView<T> op_;
  Variant plain_;
  std::optional<Variant> general_;
};

}  // namespace curlew::kernels::gpu

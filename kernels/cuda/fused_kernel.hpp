#pragma once

#include <optional>
#include <string>

#include "cuda/fused_plan.hpp"
#include "device/buffer.hpp"
#include "element/reference_element.hpp"

namespace curlew::gpu {

/// The fused pipeline's kernel on a GPU.
template <class T>
class FusedKernel {
 public:
  /// Why this rank's GPU cannot run the kernel, if it cannot.
  static std::optional<std::string> obstacle(int order, bool has_general_tiles);

  FusedKernel(Device& device, const ReferenceElement& element, const OperatorView<T>& op);

  FieldLayout field_layout() const { return FieldLayout::by_element(op_.nodes_per_element); }
  FieldLayout residual_layout() const { return FieldLayout::by_fragment(op_.nodes_per_element); }

  void whole_stage(TileRange tiles, const OperatorInput<T>& input, const LowStorageUpdate<T>& update) const;

 private:
  /// The kernel for one kind of tile.
  class Variant {
   public:
    Variant(Device& device, const ReferenceElement& element, TileKind kind);
    void launch(Device& device, FusedArguments<T> arguments, LowStorageUpdate<T> update) const;

   private:
    CompiledKernel kernel_;
    int most_teams_;
    int multiprocessors_;
    Buffer<OperatorFragment<T>> operators_;
  };

  Device* device_;
  OperatorView<T> op_;
  Variant plain_;
  std::optional<Variant> general_;
};

}  // namespace curlew::gpu

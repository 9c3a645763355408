#pragma once

#include <optional>
#include <span>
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

/// One compiled kernel with its operators.
class FusedVariant {
 public:
  FusedVariant(device::Device& device, const element::ReferenceElement& element,
               const CompiledKernel& kernel);

  /// How many tiles it works on at one time.
  int tiles_at_once(LaunchRoom room) const { return most_teams_ * room.most_blocks; }

  template <class Arguments, class... Others>
  void launch(LaunchRoom room, Arguments arguments, const Others&... others) const;

 private:
  device::Device* device_;
  CompiledKernel kernel_;
  int most_teams_;
  device::Buffer<std::byte> operators_;
};

/// The fused pipeline's kernel on a GPU.
template <class T>
class FusedKernel {
 public:
  /// Why this rank's GPU cannot run the kernel, if it cannot.
  static std::optional<std::string> obstacle(int order);

  FusedKernel(device::Device& device, const element::ReferenceElement& element, const OperatorView<T>& op);

  FieldLayout field_layout() const { return FieldLayout::by_element(op_.nodes_per_element); }
  FieldLayout residual_layout() const { return FieldLayout::by_fragment(op_.nodes_per_element); }

  /// Advances some of one level's tiles.
  void whole_stage(TileRange tiles, const LevelWork<T>& work, LaunchRoom room) const;

  /// Whether one launch is the fastest for so many levels, with so many tiles in all.
  bool would_join(int levels, int tiles, LaunchRoom room) const;
  /// Advances all tiles of some successive levels.
  void joint_stage(std::span<const LevelWork<T>> levels, LaunchRoom room) const;

 private:
  FusedKernel(device::Device& device, const element::ReferenceElement& element, const OperatorView<T>& op,
              const CompiledKernels& kernels);

  bool suits_wide_teams(int tiles, LaunchRoom room) const;
  void launch_general(TileRange tiles, std::span<const LevelWork<T>> levels, LaunchRoom room) const;

  device::Device* device_;
  OperatorView<T> op_;
  FusedVariant plain_, general_;
  std::optional<FusedVariant> wide_;
};

}  // namespace curlew::kernels::gpu

#include "cuda/fused_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "device/gpu_runtime.hpp"
#include "device/graph.hpp"

namespace curlew::kernels::gpu {
namespace {

template <class T, TileKind kind, int... built_orders>
CompiledKernel find_kernel_among(int order) {
  const int room = device::gpu::shared_bytes_per_block();
  CompiledKernel kernel;
  ((kernel = order == built_orders ? compiled_fused_kernel<T, built_orders, kind>(room) : kernel), ...);
  return kernel;
}

template <class T>
CompiledKernel find_kernel(int order, TileKind kind) {
  return kind == TileKind::plain ? find_kernel_among<T, TileKind::plain, CURLEW_FUSED_ORDERS>(order)
                                 : find_kernel_among<T, TileKind::general, CURLEW_FUSED_ORDERS>(order);
}

cudaFuncAttributes attributes_of(const CompiledKernel& kernel) {
  cudaFuncAttributes attributes{};
  device::gpu::check(cudaFuncGetAttributes(&attributes, kernel.function), "load the fused kernel");
  return attributes;
}

int shared_bytes(const FusedPlan& plan, int teams) {
  return plan.resident_bytes() + teams * plan.team_bytes();
}

/// Appends an operator's MMA fragments. Lane 4 g + slot gets `entry(row, column_block, slot, half)`.
template <class T, class Entry>
void append(std::vector<OperatorFragment<T>>& fragments, int column_blocks, int output_blocks,
            const Entry& entry) {
  for (int i = 0; i < column_blocks * output_blocks * warp_size; ++i) {
    const int lane = i % warp_size;
    const int output_block = i / warp_size % output_blocks;
    // The hardware hands output columns 2 t and 2 t + 1 to slot t, which wants nodes t and t + 4.
    const int output = lane / 4;
    const int row = output_block * node_block + output / 2 + 4 * (output % 2);
    OperatorFragment<T>& fragment = fragments.emplace_back();
    for (int half = 0; half < 2; ++half) {
      fragment.set(half, entry(row, i / warp_size / output_blocks, lane % 4, half));
    }
  }
}

auto entries_of(const Matrix& matrix) {
  return [&matrix](int row, int block, int slot, int half) {
    return matrix.padded(row, block * node_block + 4 * half + slot);
  };
}

template <class T>
std::vector<OperatorFragment<T>> in_lane_order(const element::ReferenceElement& element,
                                               const FusedPlan& plan) {
  std::vector<OperatorFragment<T>> fragments;
  append(fragments, 3 * plan.curl_steps(), plan.output_blocks(), [&](int row, int block, int slot, int half) {
    return entries_of(element.derivative(block % 3))(row, block / 3, slot, half);
  });
  append(fragments, plan.lift_steps(), plan.output_blocks(), [&](int row, int block, int face, int half) {
    const int node = 2 * block + half;
    return node < plan.face_nodes() ? element.lift().padded(row, face * plan.face_nodes() + node) : 0;
  });
  append(fragments, plan.point_steps(), plan.output_blocks(), entries_of(element.from_quadrature()));
  append(fragments, plan.curl_steps(), plan.point_blocks(), entries_of(element.to_quadrature()));
  return fragments;
}

bool has_room_for(const CompiledKernel& kernel) {
  return kernel.plan.fits(device::gpu::shared_bytes_per_block());
}

}  // namespace

template <class T>
std::optional<std::string> FusedKernel<T>::obstacle(int order, bool has_general_tiles) {
  const CompiledKernel kernel = find_kernel<T>(order, TileKind::plain);
  if (kernel.function == nullptr) return fmt::format("this build has no fused kernel for order {}", order);
  constexpr int first_with_tf32 = 80;
  if (attributes_of(kernel).ptxVersion < first_with_tf32) {
    return "it needs a GPU and a build for sm_80 or later";
  }
  if (!has_room_for(kernel) ||
      (has_general_tiles && !has_room_for(find_kernel<T>(order, TileKind::general)))) {
    return fmt::format("this GPU has too little shared memory for it at order {}", order);
  }
  return std::nullopt;
}

template <class T>
FusedKernel<T>::Variant::Variant(device::Device& device, const element::ReferenceElement& element,
                                 TileKind kind)
    : kernel_(find_kernel<T>(element.order(), kind)),
      most_teams_(kernel_.plan.teams_within(device::gpu::shared_bytes_per_block())),
      operators_(device, in_lane_order<T>(element, kernel_.plan)) {
  device::gpu::check(cudaFuncSetAttribute(kernel_.function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                          shared_bytes(kernel_.plan, most_teams_)),
                     "reserve shared memory");
}

template <class T>
void FusedKernel<T>::Variant::launch(device::Device& device, FusedArguments<T> arguments,
                                     LowStorageUpdate<T> update, LaunchRoom room) const {
  const int tiles = arguments.tiles.size();
  if (tiles == 0) return;
  // A short range of tiles uses fewer teams per block, so that it still spreads over all SMs.
  const int teams = std::min(most_teams_, std::max(room.least_teams, groups_of(room.most_blocks, tiles)));
  const int blocks = std::min(room.most_blocks, groups_of(teams, tiles));
  arguments.operators = operators_.data();
  std::array<void*, 2> argument_list{&arguments, &update};
  device::gpu::check(cudaLaunchKernel(kernel_.function, dim3(blocks),
                                      dim3(teams * kernel_.plan.team_threads()), argument_list.data(),
                                      shared_bytes(kernel_.plan, teams), device::gpu::native_stream(device)),
                     "launch the fused kernel");
}

template <class T>
FusedKernel<T>::FusedKernel(device::Device& device, const element::ReferenceElement& element,
                            const OperatorView<T>& op)
    : device_(&device), op_(op), plain_(device, element, TileKind::plain) {
  if (op.weights.tiles.size() > 0) general_.emplace(device, element, TileKind::general);
}

template <class T>
void FusedKernel<T>::whole_stage(TileRange tiles, const OperatorInput<T>& input,
                                 const LowStorageUpdate<T>& update, LaunchRoom room) const {
  const std::array runs = tiles.cut_at(op_.weights.tiles);
  device::side_by_side(*device_, general_ ? 3 : 1, [&](int i) {
    if (!general_) return plain_.launch(*device_, {tiles, op_, input, nullptr}, update, room);
    (i == 1 ? *general_ : plain_).launch(*device_, {runs[i], op_, input, nullptr}, update, room);
  });
}

template class FusedKernel<float>;
template class FusedKernel<double>;

}  // namespace curlew::kernels::gpu

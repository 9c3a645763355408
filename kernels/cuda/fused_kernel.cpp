#include "cuda/fused_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "device/gpu_runtime.hpp"

namespace curlew::gpu {
namespace {

template <class T, int... built_orders>
CompiledKernel find_kernel_among(int order) {
  CompiledKernel kernel;
  ((kernel = order == built_orders ? compiled_fused_kernel<T, built_orders>() : kernel), ...);
  return kernel;
}

template <class T>
CompiledKernel find_kernel(int order) {
  return find_kernel_among<T, CURLEW_FUSED_ORDERS>(order);
}

cudaFuncAttributes attributes_of(const CompiledKernel& kernel) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel.function), "load the fused kernel");
  return attributes;
}

int teams_that_fit(const CompiledKernel& kernel) {
  const int room = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) -
                   static_cast<int>(attributes_of(kernel).sharedSizeBytes) - kernel.plan.resident_bytes();
  return std::min(room / kernel.plan.tile_bytes(), kernel.plan.tuning.most_teams);
}

int shared_bytes(const FusedPlan& plan, int teams) {
  return plan.resident_bytes() + teams * plan.tile_bytes();
}

/// The operator's entry that multiplies a lane's operand `half` in one column block.
double operator_entry(const ReferenceElement& element, const FusedPlan& plan, int row, int column_block,
                      int slot, int half) {
  if (column_block < 3 * plan.curl_steps()) {
    return element.derivative(column_block % 3).padded(row, column_block / 3 * node_block + 4 * half + slot);
  }
  const int face_node = 2 * (column_block - 3 * plan.curl_steps()) + half;
  return face_node < plan.face_nodes() ? element.lift().padded(row, slot * plan.face_nodes() + face_node) : 0;
}

template <class T>
std::vector<OperatorFragment<T>> in_lane_order(const ReferenceElement& element, const FusedPlan& plan) {
  std::vector<OperatorFragment<T>> fragments(plan.fragments());
  for (int i = 0; i < plan.fragments(); ++i) {
    const int lane = i % warp_size;
    const int output_block = i / warp_size % plan.output_blocks();
    const int column_block = i / warp_size / plan.output_blocks();
    // The hardware hands output columns 2 t and 2 t + 1 to slot t, which wants nodes t and t + 4.
    const int output = lane / 4;
    const int row = output_block * node_block + output / 2 + 4 * (output % 2);
    for (int half = 0; half < 2; ++half) {
      fragments[i].set(half, operator_entry(element, plan, row, column_block, lane % 4, half));
    }
  }
  return fragments;
}

}  // namespace

template <class T>
std::optional<std::string> FusedKernel<T>::obstacle(int order) {
  const CompiledKernel kernel = find_kernel<T>(order);
  if (kernel.function == nullptr) return fmt::format("this build has no fused kernel for order {}", order);
  constexpr int first_with_tf32 = 80;
  if (attributes_of(kernel).ptxVersion < first_with_tf32) {
    return "it needs a GPU and a build for sm_80 or later";
  }
  constexpr int fewest_useful_warps = 4;
  if (teams_that_fit(kernel) * kernel.plan.tuning.team_warps < fewest_useful_warps) {
    return fmt::format("this GPU has too little shared memory for it at order {}", order);
  }
  return std::nullopt;
}

template <class T>
FusedKernel<T>::FusedKernel(Device& device, const ReferenceElement& element, const OperatorView<T>& op)
    : device_(&device),
      op_(op),
      kernel_(find_kernel<T>(element.order())),
      most_teams_(teams_that_fit(kernel_)),
      multiprocessors_(attribute(cudaDevAttrMultiProcessorCount)),
      operators_(device, in_lane_order<T>(element, kernel_.plan)) {
  check(cudaFuncSetAttribute(kernel_.function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             shared_bytes(kernel_.plan, most_teams_)),
        "reserve shared memory");
}

template <class T>
void FusedKernel<T>::whole_stage(TileRange tiles, const OperatorInput<T>& input,
                                 const LowStorageUpdate<T>& update) const {
  if (tiles.size() == 0) return;
  // A short range is spread thinly over the whole chip.
  const int teams = std::min(most_teams_, groups_of(multiprocessors_, tiles.size()));
  const int blocks = std::min(multiprocessors_, groups_of(teams, tiles.size()));
  FusedArguments<T> arguments{tiles, op_, input, operators_.data(), update};
  void* argument_list = &arguments;
  check(cudaLaunchKernel(kernel_.function, dim3(blocks), dim3(teams * kernel_.plan.team_threads()),
                         &argument_list, shared_bytes(kernel_.plan, teams), native_stream(*device_)),
        "launch the fused kernel");
}

template class FusedKernel<float>;
template class FusedKernel<double>;

}  // namespace curlew::gpu

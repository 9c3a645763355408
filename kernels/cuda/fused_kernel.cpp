#include "cuda/fused_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/operator_tables.hpp"
#include "device/gpu_runtime.hpp"
#include "device/graph.hpp"

namespace curlew::kernels::gpu {
namespace {

template <class T, int... built_orders>
CompiledKernels find_kernels(int order) {
  const int room = device::gpu::shared_bytes_per_block();
  CompiledKernels kernels;
  ((kernels = order == built_orders ? compiled_fused_kernels<T, built_orders>(room) : kernels), ...);
  return kernels;
}

int shared_bytes(const FusedPlan& plan, int teams) {
  return plan.resident_bytes() + teams * plan.team_bytes();
}

}  // namespace

FusedVariant::FusedVariant(device::Device& device, const element::ReferenceElement& element,
                           const CompiledKernel& kernel)
    : device_(&device),
      kernel_(kernel),
      most_teams_(kernel.plan.teams_within(device::gpu::shared_bytes_per_block())),
      operators_(device, operator_fragments(element, kernel.plan)) {
  device::gpu::check(cudaFuncSetAttribute(kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                          shared_bytes(kernel.plan, most_teams_)),
                     "reserve shared memory");
}

template <class Arguments, class... Others>
void FusedVariant::launch(LaunchRoom room, Arguments arguments, const Others&... others) const {
  const int tiles = arguments.tiles.size();
  if (tiles == 0) return;
  // A short range of tiles uses fewer teams per block, so that it still spreads over all SMs.
  const int teams = std::min(most_teams_, std::max(room.least_teams, groups_of(room.most_blocks, tiles)));
  arguments.operators = operators_.data();
  device::gpu::launch(*device_, kernel_.function,
                      {std::min(room.most_blocks, groups_of(teams, tiles)),
                       teams * kernel_.plan.team_threads(), shared_bytes(kernel_.plan, teams)},
                      arguments, others...);
}

template <class T>
std::optional<std::string> FusedKernel<T>::obstacle(int order) {
  const CompiledKernels kernels = find_kernels<T, CURLEW_FUSED_ORDERS>(order);
  if (kernels.plain.function == nullptr) {
    return fmt::format("this build has no fused kernel for order {}", order);
  }
  cudaFuncAttributes attributes{};
  device::gpu::check(cudaFuncGetAttributes(&attributes, kernels.plain.function), "load the fused kernel");
  if (constexpr int first_with_tf32 = 80; attributes.ptxVersion < first_with_tf32) {
    return "it needs a GPU and a build for sm_80 or later";
  }
  const int room = device::gpu::shared_bytes_per_block();
  if (!kernels.plain.plan.fits(room) || !kernels.general.plan.fits(room)) {
    return fmt::format("this GPU has too little shared memory for it at order {}", order);
  }
  return std::nullopt;
}

template <class T>
FusedKernel<T>::FusedKernel(device::Device& device, const element::ReferenceElement& element,
                            const OperatorView<T>& op)
    : FusedKernel(device, element, op, find_kernels<T, CURLEW_FUSED_ORDERS>(element.order())) {}

template <class T>
FusedKernel<T>::FusedKernel(device::Device& device, const element::ReferenceElement& element,
                            const OperatorView<T>& op, const CompiledKernels& kernels)
    : device_(&device),
      op_(op),
      plain_(device, element, kernels.plain),
      general_(device, element, kernels.general) {
  if (kernels.wide) wide_.emplace(device, element, *kernels.wide);
}

template <class T>
bool FusedKernel<T>::suits_wide_teams(int tiles, LaunchRoom room) const {
  return wide_ && tiles <= wide_->tiles_at_once(room);
}

template <class T>
bool FusedKernel<T>::would_join(int levels, int tiles, LaunchRoom room) const {
  // Up to here, a further launch costs more than the general kernel loses on plain tiles.
  constexpr int most_rounds = 5;
  return levels <= most_joint_levels && tiles <= most_rounds * general_.tiles_at_once(room);
}

template <class T>
void FusedKernel<T>::launch_general(TileRange tiles, std::span<const LevelWork<T>> levels,
                                    LaunchRoom room) const {
  GeneralArguments<T> arguments{.tiles = tiles, .deals_tiles = would_join(1, tiles.size(), room), .op = op_};
  std::ranges::copy(levels, arguments.levels);
  (wide_ && suits_wide_teams(tiles.size(), room) ? *wide_ : general_).launch(room, arguments);
}

template <class T>
void FusedKernel<T>::joint_stage(std::span<const LevelWork<T>> levels, LaunchRoom room) const {
  launch_general({levels.front().tiles.begin, levels.back().tiles.end}, levels, room);
}

template <class T>
void FusedKernel<T>::whole_stage(TileRange tiles, const LevelWork<T>& work, LaunchRoom room) const {
  const std::array runs = tiles.cut_at(work.general_tiles());
  if (runs[1].size() > 0 ? would_join(1, tiles.size(), room) : suits_wide_teams(tiles.size(), room)) {
    return launch_general(tiles, {&work, 1}, room);
  }
  if (runs[1].size() == 0) return plain_.launch(room, FusedArguments<T>{tiles, op_, work.input}, work.update);
  device::side_by_side(*device_, 3, [&](int i) {
    i == 0 ? launch_general(runs[1], {&work, 1}, room)
           : plain_.launch(room, FusedArguments<T>{runs[2 * i - 2], op_, work.input}, work.update);
  });
}

template class FusedKernel<float>;
template class FusedKernel<double>;

}  // namespace curlew::kernels::gpu

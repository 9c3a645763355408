// The GPU side of launch.hpp.
#pragma once

#include "device/launch.hpp"

#include <algorithm>
#include <cub/block/block_reduce.cuh>

#include "core/arithmetic.hpp"
#include "device/gpu_runtime.hpp"

namespace curlew::device::gpu {

inline constexpr int launch_threads = 256;

__device__ inline std::int64_t thread_in_grid() {
  return std::int64_t{blockIdx.x} * launch_threads + threadIdx.x;
}

/// A functor whose items differ in length, or which would take too many registers, declares these two itself.
template <class Function>
struct BlockShape {
  static constexpr int threads_per_block = launch_threads;
  static constexpr int resident_blocks = 0;  ///< the least that must fit on one multiprocessor
};

template <class Function>
requires(Function::threads_per_block > 0) struct BlockShape<Function> : Function {
};

template <class Function, int threads = BlockShape<Function>::threads_per_block>
__global__ void __launch_bounds__(threads, BlockShape<Function>::resident_blocks)
    for_each_kernel(std::int64_t count, Function function, Overlap overlap) {
  overlap.begin();
  if (const std::int64_t i = std::int64_t{blockIdx.x} * threads + threadIdx.x; i < count) function(i);
  overlap.end();
}

template <class Function>
__global__ void __launch_bounds__(launch_threads) team_kernel(Function function, Overlap overlap) {
  __shared__ typename Function::Scratch scratch;
  overlap.begin();
  function(blockIdx.x, Team{static_cast<int>(threadIdx.x), launch_threads}, scratch);
  overlap.end();
}

/// One sum for each block.
template <class Function>
__global__ void __launch_bounds__(launch_threads)
    sum_kernel(std::int64_t count, Function function, double* sums) {
  using Reduce = cub::BlockReduce<double, launch_threads>;
  __shared__ typename Reduce::TempStorage storage;
  double sum = 0;
  for (std::int64_t i = thread_in_grid(); i < count; i += gridDim.x * launch_threads) sum += function(i);
  sum = Reduce(storage).Sum(sum);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

struct ReadValue {
  const double* values;

  __device__ double operator()(std::int64_t i) const { return values[i]; }
};

template <class Function>
void for_each(Device& device, std::int64_t count, const Function& function) {
  constexpr int threads = BlockShape<Function>::threads_per_block;
  launch(device, reinterpret_cast<const void*>(for_each_kernel<Function>),
         {groups_of(threads, count), threads}, count, function);
}

template <class Function>
void for_each_team(Device& device, std::int64_t count, const Function& function) {
  launch(device, reinterpret_cast<const void*>(team_kernel<Function>), {count, launch_threads}, function);
}

template <class Function>
void sum(Device& device, std::int64_t count, const Function& function, double* partial_sums, double* total) {
  const auto blocks =
      static_cast<unsigned>(std::clamp<std::int64_t>(groups_of(launch_threads, count), 1, most_partial_sums));
  const cudaStream_t stream = native_stream(device);
  sum_kernel<<<blocks, launch_threads, 0, stream>>>(count, function, partial_sums);
  sum_kernel<<<1, launch_threads, 0, stream>>>(blocks, ReadValue{partial_sums}, total);
  check(cudaGetLastError(), "launch a sum");
}

}  // namespace curlew::device::gpu

// The files that curlew_gpu_functors generates consist of these. `space` is the functor's namespace.
#define CURLEW_GPU_FOR_EACH(space, ...) \
  using namespace curlew;               \
  using namespace curlew::space;        \
  template void device::gpu::for_each(device::Device&, std::int64_t, const __VA_ARGS__&);
#define CURLEW_GPU_FOR_EACH_TEAM(space, ...) \
  using namespace curlew;                    \
  using namespace curlew::space;             \
  template void device::gpu::for_each_team(device::Device&, std::int64_t, const __VA_ARGS__&);
#define CURLEW_GPU_SUM(space, ...) \
  using namespace curlew;          \
  using namespace curlew::space;   \
  template void device::gpu::sum(device::Device&, std::int64_t, const __VA_ARGS__&, double*, double*);

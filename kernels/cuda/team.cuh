#pragma once

#include <cuda_pipeline.h>

#include "cuda/fused_plan.hpp"

namespace curlew::kernels::gpu {

template <class Value>
__device__ __forceinline__ void prefetch_into_l2([[maybe_unused]] const Value* first,
                                                 [[maybe_unused]] int count) {
#if __CUDA_ARCH__ >= 900
  const int bytes = count * static_cast<int>(sizeof(Value));
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(__cvta_generic_to_global(first)),
               "r"(bytes));
#endif
}

/// The warps that work on one tile, and that tile's shared memory.
template <class Shape>
class Team {
  using T = typename Shape::Real;
  static constexpr int threads = Shape::plan.team_threads();
  static constexpr int words = Shape::plan.tile_bytes() / sizeof(uint4);
  static constexpr int handover_start = Shape::plan.handover_start() / sizeof(uint4);
  static constexpr int room_words = Shape::plan.team_bytes() / sizeof(uint4);
  static constexpr int values_per_element = Shape::plan.nodes() * field_components;

 public:
  __device__ __forceinline__ explicit Team(uint4* room)
      : index_(threadIdx.x / threads), thread_(threadIdx.x % threads), tile_(room + index_ * room_words) {}

  __device__ __forceinline__ int index_in_grid() const { return blockIdx.x * teams_in_block() + index_; }
  __device__ __forceinline__ int index_across_blocks() const { return index_ * gridDim.x + blockIdx.x; }
  __device__ __forceinline__ int count_in_grid() const { return gridDim.x * teams_in_block(); }
  __device__ __forceinline__ int warp() const { return thread_ / warp_size; }
  __device__ __forceinline__ T* element(int lane) const {
    return reinterpret_cast<T*>(tile_) + lane * values_per_element;
  }

  __device__ __forceinline__ T* handover() const { return reinterpret_cast<T*>(tile_ + handover_start); }

  __device__ __forceinline__ void synchronize() const {
    if constexpr (threads == warp_size) {
      __syncwarp();
    } else {
      asm volatile("bar.sync %0, %1;" ::"r"(index_ + 1), "n"(threads) : "memory");
    }
  }

  /// Shares the indices from `begin` to `end` among the threads.
  template <class Work>
  __device__ __forceinline__ void for_each(int begin, int end, const Work& work) const {
    for (int i = begin + thread_; i < end; i += threads) work(i);
  }

  __device__ __forceinline__ void start_loading(const T* fields, int tile) const {
    const uint4* const from = reinterpret_cast<const uint4*>(fields) + std::int64_t{tile} * words;
    for (int i = thread_; i < words; i += threads) {
      __pipeline_memcpy_async(tile_ + i, from + i, sizeof(uint4));
    }
    __pipeline_commit();
  }

  __device__ __forceinline__ void finish_loading() const {
    __pipeline_wait_prior(0);
    synchronize();
  }

  /// Each thread stores the words that it will load next, so no barrier need follow.
  __device__ __forceinline__ void store(T* fields, int tile) const {
    synchronize();
    uint4* const to = reinterpret_cast<uint4*>(fields) + std::int64_t{tile} * words;
    for (int i = thread_; i < words; i += threads) __stcs(to + i, tile_[i]);
  }

  template <class Value>
  __device__ __forceinline__ void prefetch(const Value* first, int count) const {
    if (thread_ == 0) prefetch_into_l2(first, count);
  }

 private:
  static __device__ __forceinline__ int teams_in_block() { return blockDim.x / threads; }

  int index_;
  int thread_;
  uint4* tile_;
};

}  // namespace curlew::kernels::gpu

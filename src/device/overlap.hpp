// Programmatic dependent launch. In a chained graph, a kernel is launched while the one before it still runs,
// so the launch and the loading of its constants take no time of their own.
#pragma once

namespace curlew::device::gpu {

/// The last argument of each kernel that `launch` starts. Outside a chained graph, it does nothing.
struct Overlap {
  /// Whether the kernel is independent of those before it, back to the last fork. All that came before that
  /// fork has ended, since a kernel lets the next one start only once it may begin itself.
  bool is_beside = false;

#ifdef __CUDACC__
  /// A thread must call this before it touches anything that other kernels of the graph write.
  __device__ __forceinline__ void begin() const {
    if (!is_beside) wait();
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
  }

  /// The next kernel waits only for this one, which therefore must not end before the earlier ones.
  __device__ __forceinline__ void end() const {
    if (is_beside && blockIdx.x == 0 && threadIdx.x == 0) wait();
  }

 private:
  static __device__ __forceinline__ void wait() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  }
#endif
};

}  // namespace curlew::device::gpu

// Runs one function, written for host and device, over a range of indices on either backend.
// A functor's GPU instantiation is one line of its folder's CMakeLists.txt: see curlew_gpu_functors.
#pragma once

#include <cstdint>

#include "core/host_device.hpp"
#include "device/buffer.hpp"
#include "device/flush_subnormals.hpp"

namespace curlew::device {
namespace gpu {

inline constexpr int most_partial_sums = 1024;

template <class Function>
void for_each(Device& device, std::int64_t count, const Function& function);

template <class Function>
void for_each_team(Device& device, std::int64_t count, const Function& function);

template <class Function>
void sum(Device& device, std::int64_t count, const Function& function, double* partial_sums, double* total);

}  // namespace gpu

/// Below this many items, waking the threads costs more than it saves.
inline constexpr std::int64_t fewest_items_for_threads = 1024;

/// A functor says this of itself if each item takes many microseconds, and some far longer than others.
template <class Function>
concept HasLongItems = Function::has_long_items;

/// Queues `function(i)` for every i below `count`.
template <class Function>
void for_each(Device& device, std::int64_t count, const Function& function) {
  if (count == 0) return;
  if constexpr (built_with_cuda) {
    if (device.backend() == Backend::cuda) return gpu::for_each(device, count, function);
  }
#pragma omp parallel firstprivate(function) if (count >= \
                                                (HasLongItems <Function> ? 8 : fewest_items_for_threads))
  {
    [[maybe_unused]] const FlushSubnormals flush;
    if constexpr (HasLongItems<Function>) {
#pragma omp for schedule(dynamic, 4) nowait
      for (std::int64_t i = 0; i < count; ++i) function(i);
    } else {
#pragma omp for schedule(static) nowait
      for (std::int64_t i = 0; i < count; ++i) function(i);
    }
  }
}

/// The threads that work on one item together: a block on a GPU, and one thread on the CPU.
struct Team {
  int member = 0, size = 1;

  /// Shares the indices below `count` among the members, and returns when all are done.
  CURLEW_HOST_DEVICE void for_each(int count, const auto& work) const {
    for (int i = member; i < count; i += size) work(i);
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
  }

  /// Calls `take(row, sum)` for each row below `rows`, and returns when all are done. Several members add up
  /// a row, and `share(row, first, stride)` gives the sum of one member's terms.
  CURLEW_HOST_DEVICE void for_each_sum(int rows, const auto& share, const auto& take) const {
#ifdef __CUDA_ARCH__
    constexpr int lanes = 32;
    for (int row = member / lanes; row < rows; row += size / lanes) {
      double sum = share(row, member % lanes, lanes);
      for (int gap = lanes / 2; gap > 0; gap /= 2) sum += __shfl_down_sync(~0U, sum, gap);
      if (member % lanes == 0) take(row, sum);
    }
    __syncthreads();
#else
    for (int row = 0; row < rows; ++row) take(row, share(row, 0, 1));
#endif
  }
};

/// Queues `function(i, team, scratch)` for every i below `count`. A team shares one `Function::Scratch`, of
/// up to 48 KiB, whose values are left unset. A CPU's thread takes `Function::items_per_thread` at a time,
/// enough to be worth waking it.
template <class Function>
void for_each_team(Device& device, std::int64_t count, const Function& function) {
  if (count == 0) return;
  if constexpr (built_with_cuda) {
    if (device.backend() == Backend::cuda) return gpu::for_each_team(device, count, function);
  }
  constexpr int at_a_time = Function::items_per_thread;
#pragma omp parallel firstprivate(function) if (count > at_a_time)
  {
    [[maybe_unused]] const FlushSubnormals flush;
    typename Function::Scratch scratch;
#pragma omp for schedule(dynamic, at_a_time) nowait
    for (std::int64_t i = 0; i < count; ++i) function(i, Team{}, scratch);
  }
}

/// Adds up `function(i)` in double precision.
class Summation {
 public:
  explicit Summation(Device& device) : device_(&device), partial_sums_(device, gpu::most_partial_sums) {}

  /// Queues the sum over every i below `count`. `total` points into a Buffer.
  template <class Function>
  void operator()(std::int64_t count, const Function& function, double* total) const {
    if constexpr (built_with_cuda) {
      if (device_->backend() == Backend::cuda) {
        return gpu::sum(*device_, count, function, partial_sums_.data(), total);
      }
    }
    // Fixed slices keep the order of the additions, and so the last digits, for any number of threads.
    constexpr int slices = 256;
    double* const partial_sums = partial_sums_.data();
#pragma omp parallel for schedule(static) firstprivate(function) if (count >= fewest_items_for_threads)
    for (int slice = 0; slice < slices; ++slice) {
      double sum = 0;
      for (std::int64_t i = count * slice / slices; i < count * (slice + 1) / slices; ++i) sum += function(i);
      partial_sums[slice] = sum;
    }
    *total = 0;
    for (int slice = 0; slice < slices; ++slice) *total += partial_sums[slice];
  }

 private:
  Device* device_;
  Buffer<double> partial_sums_;
};

}  // namespace curlew::device

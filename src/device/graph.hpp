// CUDA graphs, which spare a GPU the gaps between short kernels.
#pragma once

#include <functional>
#include <memory>

#include "device/device.hpp"

namespace curlew::device {

/// Work that can be queued again and again, with the arguments that it first had.
class Graph : Immovable {
 public:
  virtual ~Graph() = default;
  virtual void launch() = 0;
};

/// How a graph runs the work that is queued side by side.
enum class Branching {
  forked,  ///< on branches of its own, as kernels need that wait for other ranks
  chained  ///< in one line of overlapping kernels, if the GPU can; see overlap.hpp
};

namespace gpu {

/// Takes down all that `work` queues on the main stream, and runs none of it. It must not wait or allocate.
std::unique_ptr<Graph> capture(Device& device, Branching branching, const std::function<void()>& work);

bool is_capturing(Device& device);
void capture_branches(Device& device, int count, const std::function<void(int)>& work);

}  // namespace gpu

/// Whether the work that is now queued goes into a graph.
inline bool is_in_a_graph([[maybe_unused]] Device& device) {
  if constexpr (built_with_cuda) return device.backend() == Backend::cuda && gpu::is_capturing(device);
  return false;
}

/// Calls `work(i)` for each i below `count`. In a graph, what they queue may run at the same time.
template <class Work>
void side_by_side(Device& device, int count, const Work& work) {
  if constexpr (built_with_cuda) {
    if (count > 1 && is_in_a_graph(device)) return gpu::capture_branches(device, count, work);
  }
  for (int i = 0; i < count; ++i) work(i);
}

}  // namespace curlew::device

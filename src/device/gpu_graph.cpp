#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "device/gpu_runtime.hpp"
#include "device/graph.hpp"

namespace curlew::device::gpu {
namespace {

class GpuGraph final : public Graph {
 public:
  GpuGraph(cudaStream_t stream, cudaGraph_t graph) : stream_(stream) {
    const cudaError_t result = cudaGraphInstantiateWithFlags(&graph_, graph, 0);
    cudaGraphDestroy(graph);
    check(result, "build a graph");
  }
  ~GpuGraph() override { cudaGraphExecDestroy(graph_); }

  void launch() override { check(cudaGraphLaunch(graph_, stream_), "launch a graph"); }

 private:
  cudaStream_t stream_;
  cudaGraphExec_t graph_ = nullptr;
};

using Nodes = std::vector<cudaGraphNode_t>;

/// What the next captured kernel would wait for.
Nodes ends_of(cudaStream_t stream) {
  cudaStreamCaptureStatus status{};
  const cudaGraphNode_t* nodes = nullptr;
  std::size_t count = 0;
#if CUDART_VERSION >= 13000
  check(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &nodes, nullptr, &count), "read a graph");
#else
  check(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &nodes, &count), "read a graph");
#endif
  return {nodes, nodes + count};
}

void go_on_from(Nodes ends, cudaStream_t stream) {
#if CUDART_VERSION >= 13000
  check(cudaStreamUpdateCaptureDependencies(stream, ends.data(), nullptr, ends.size(),
                                            cudaStreamSetCaptureDependencies),
        "branch a graph");
#else
  check(
      cudaStreamUpdateCaptureDependencies(stream, ends.data(), ends.size(), cudaStreamSetCaptureDependencies),
      "branch a graph");
#endif
}

bool is_a_kernel(cudaGraphNode_t node) {
  cudaGraphNodeType type{};
  check(cudaGraphNodeGetType(node, &type), "read a graph");
  return type == cudaGraphNodeTypeKernel;
}

/// The state of a chained capture.
struct Chain {
  std::optional<Nodes> branch_start;  ///< A kernel that follows these is independent of them.
};

thread_local std::optional<Chain> chain;

void chain_branches(cudaStream_t stream, int count, const std::function<void(int)>& work, Chain& own) {
  const Nodes fork = ends_of(stream);
  for (int i = 0; i < count; ++i) {
    if (Nodes ends = ends_of(stream); ends != fork) own.branch_start = std::move(ends);
    work(i);
  }
  if (ends_of(stream) != fork) own.branch_start.reset();
}

}  // namespace

void launch_with(Device& device, const void* kernel, LaunchShape shape, std::span<const void*> arguments) {
  auto* const stream = native_stream(device);
  const Nodes before = chain ? ends_of(stream) : Nodes{};
  const bool starts_early = !before.empty() && std::ranges::all_of(before, is_a_kernel);
  const Overlap overlap{starts_early && chain->branch_start == before};
  arguments.back() = &overlap;
  cudaLaunchAttribute early{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t configuration{dim3(static_cast<unsigned>(shape.blocks)),
                                         dim3(shape.threads),
                                         static_cast<std::size_t>(shape.shared_bytes),
                                         stream,
                                         &early,
                                         starts_early ? 1U : 0U};
  check(cudaLaunchKernelExC(&configuration, kernel, const_cast<void**>(arguments.data())), "launch a kernel");
}

std::unique_ptr<Graph> capture(Device& device, Branching branching, const std::function<void()>& work) {
  auto* const stream = native_stream(device);
  const bool is_chained = branching == Branching::chained && can_overlap_launches();
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "start a graph");
  cudaGraph_t graph = nullptr;
  if (is_chained) chain.emplace();
  try {
    work();
    chain.reset();
  } catch (...) {
    chain.reset();
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    throw;
  }
  check(cudaStreamEndCapture(stream, &graph), "end a graph");
  return std::make_unique<GpuGraph>(stream, graph);
}

bool is_capturing(Device& device) {
  cudaStreamCaptureStatus status{};
  check(cudaStreamIsCapturing(native_stream(device), &status), "read a stream");
  return status == cudaStreamCaptureStatusActive;
}

void capture_branches(Device& device, int count, const std::function<void(int)>& work) {
  auto* const stream = native_stream(device);
  if (chain) return chain_branches(stream, count, work, *chain);
  const Nodes fork = ends_of(stream);
  std::set<cudaGraphNode_t> ends;
  for (int i = 0; i < count; ++i) {
    work(i);
    const Nodes own = ends_of(stream);
    if (own == fork) continue;
    ends.insert(own.begin(), own.end());
    go_on_from(fork, stream);
  }
  if (!ends.empty()) go_on_from({ends.begin(), ends.end()}, stream);
}

}  // namespace curlew::device::gpu

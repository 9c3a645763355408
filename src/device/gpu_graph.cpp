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

}  // namespace

std::unique_ptr<Graph> capture(Device& device, const std::function<void()>& work) {
  auto* const stream = native_stream(device);
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "start a graph");
  cudaGraph_t graph = nullptr;
  try {
    work();
  } catch (...) {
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

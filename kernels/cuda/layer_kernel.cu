#include "cuda/layer_kernel.hpp"

#include <algorithm>

#include "cuda/row_products.cuh"
#include "device/gpu_runtime.hpp"
#include "element/quadrature.hpp"

namespace curlew::gpu {
namespace {

constexpr int usual_threads = 128;
constexpr int most_threads = tile_size * groups_of(rows_per_thread, quadrature_points(highest_order));

template <class T>
struct Job {
  MatchedLayer<T> layer;
  const Rows<T>* to_quadrature;
  const Rows<T>* from_quadrature;
};

/// The threads are [tile][group of rows][lane], so that a tile's lanes read the state in whole sectors.
template <class T, bool has_edges>
__global__ void __launch_bounds__(most_threads) layer_kernel(const __grid_constant__ Job<T> job) {
  extern __shared__ uint4 shared[];
  const MatchedLayer<T>& layer = job.layer;
  const int nodes = layer.fields.layout.nodes;
  const int points = layer.items.nodes;
  const int group = threadIdx.y;
  const int point_groups = blockDim.y;
  const int place = threadIdx.z * tile_size + threadIdx.x;
  const int entry = blockIdx.x * blockDim.z * tile_size + place;
  const bool is_idle = entry >= layer.items.entries;
  const int element = is_idle ? 0 : layer.elements[entry];
  T* const operands = reinterpret_cast<T*>(shared) + place * operand_stride(points);

  const T* const fields = layer.fields.values + layer.fields.layout.offset(element, 0);
#pragma unroll
  for (int i = 0; i < rows_per_thread; ++i) {
    if (const int node = group + i * point_groups; node < nodes) {
      store_node(operands, node, load_node(fields, node));
    }
  }
  __syncthreads();

  EH<T> at_points[rows_per_thread] = {};
  add_row_products(job.to_quadrature + group, point_groups, nodes, operands, at_points);
  __syncthreads();
#pragma unroll
  for (int i = 0; i < rows_per_thread; ++i) {
    if (const int point = group * rows_per_thread + i; point < points) {
      store_node(operands, point, at_points[i]);
    }
  }
  __syncthreads();

#pragma unroll 1
  for (int point = group; point < points && !is_idle; point += point_groups) {
    store_node(
        operands, point,
        layer.template advance<has_edges>(layer.items.number(entry, point), load_node(operands, point)));
  }
  __syncthreads();

  const int node_groups = groups_of(rows_per_thread, nodes);
  if (is_idle || group >= node_groups) return;
  EH<T> rates[rows_per_thread] = {};
  add_row_products(job.from_quadrature + group, node_groups, points, operands, rates);
#pragma unroll
  for (int i = 0; i < rows_per_thread; ++i) {
    if (const int node = group * rows_per_thread + i; node < nodes) layer.rates.add(element, node, rates[i]);
  }
}

}  // namespace

template <class T>
LayerKernel<T>::LayerKernel(Device& device, const ReferenceElement& element)
    : device_(&device),
      to_quadrature_(device, in_columns<T>({&element.to_quadrature()})),
      from_quadrature_(device, in_columns<T>({&element.from_quadrature()})) {}

template <class T>
void LayerKernel<T>::operator()(const MatchedLayer<T>& layer, bool has_edges) const {
  const int point_groups = groups_of(rows_per_thread, layer.items.nodes);
  const int tiles = std::max(1, usual_threads / (tile_size * point_groups));
  const int bytes = tiles * tile_size * operand_stride(layer.items.nodes) * static_cast<int>(sizeof(T));
  const auto kernel = has_edges ? layer_kernel<T, true> : layer_kernel<T, false>;
  if (constexpr int granted_unasked = 48 * 1024; bytes > granted_unasked) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
          "reserve shared memory for the PML");
  }
  kernel<<<groups_of(tiles * tile_size, layer.items.entries), dim3(tile_size, point_groups, tiles), bytes,
           native_stream(*device_)>>>({layer, reinterpret_cast<const Rows<T>*>(to_quadrature_.data()),
                                       reinterpret_cast<const Rows<T>*>(from_quadrature_.data())});
  check(cudaGetLastError(), "launch the PML's kernel");
}

template class LayerKernel<float>;
template class LayerKernel<double>;

}  // namespace curlew::gpu

#include "cuda/pml_kernel.hpp"

#include <algorithm>

#include "cuda/row_products.cuh"
#include "device/gpu_runtime.hpp"
#include "element/quadrature.hpp"

namespace curlew::kernels::gpu {
namespace {

constexpr int usual_threads = 128;
constexpr int most_threads =
    tile_size * groups_of(rows_per_thread, element::quadrature_points(element::highest_order));

template <class T>
struct Job {
  Pml<T> pml;
  const Rows<T>* to_quadrature;
  const Rows<T>* from_quadrature;
};

/// As RateSink::add, but with all loads before the first store.
template <class T>
__device__ void add_rows(const typename RateSink<T>::Target& target, int element, int first_node,
                         const EH<T> (&rates)[rows_per_thread]) {
  const int last = target.array.layout.nodes - 1;
  EH<T> sums[rows_per_thread];
#pragma unroll
  for (int i = 0; i < rows_per_thread; ++i) sums[i] = target.array.read(element, min(first_node + i, last));
#pragma unroll
  for (int i = 0; i < rows_per_thread; ++i) {
    if (first_node + i <= last) {
      target.array.write(element, first_node + i, sums[i] + target.scale * rates[i]);
    }
  }
}

/// The threads are [tile][group][lane], so that a tile's lanes read the state in whole sectors. The grid's
/// second axis is the column.
template <class T>
__global__ void __launch_bounds__(most_threads, sizeof(T) == 4 ? 2 : 1)
    pml_kernel(const __grid_constant__ Job<T> job) {
  extern __shared__ uint4 shared[];
  const Pml<T>& pml = job.pml;
  const int nodes = pml.fields.layout.nodes;
  const int points = pml.ades.state_table.points;
  const int column = blockIdx.y;
  const int group = threadIdx.y;
  const int groups = blockDim.y;
  const int place = threadIdx.z * tile_size + threadIdx.x;
  const int entry = blockIdx.x * blockDim.z * tile_size + place;
  __builtin_assume(entry >= 0);
  const bool is_idle = entry >= pml.entries;
  const int element = pml.elements[min(entry, pml.entries - 1)];
  __builtin_assume(element >= 0);
  T* const operands = reinterpret_cast<T*>(shared) + place * operand_stride(points);

  const T* const fields = pml.fields.column(column).values + pml.fields.layout.offset(element, 0);
  EH<T> values[rows_per_thread];
#pragma unroll
  for (int i = 0; i < rows_per_thread; ++i) values[i] = load_node(fields, min(group + i * groups, nodes - 1));
#pragma unroll
  for (int i = 0; i < rows_per_thread; ++i) {
    if (const int node = group + i * groups; node < nodes) store_node(operands, node, values[i]);
    values[i] = {};
  }
  __syncthreads();

  const int first_row = group * rows_per_thread;
  if (first_row < points) {
    add_row_products(job.to_quadrature + group, groups_of(rows_per_thread, points), nodes, operands, values);
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < rows_per_thread; ++i) {
    if (first_row + i < points) store_node(operands, first_row + i, values[i]);
    values[i] = {};
  }
  __syncthreads();

#pragma unroll 1
  for (int point = group; point < points && !is_idle; point += groups) {
    store_node(operands, point,
               pml.ades.advance(pml.state, entry, column, point, load_node(operands, point)));
  }
  __syncthreads();

  if (is_idle || first_row >= nodes) return;
  add_row_products(job.from_quadrature + group, groups_of(rows_per_thread, nodes), points, operands, values);
  const RateSink<T> rates = pml.rates.column(column);
  add_rows(rates.first, element, first_row, values);
  if (rates.second.array.values != nullptr) add_rows(rates.second, element, first_row, values);
}

}  // namespace

template <class T>
PmlKernel<T>::PmlKernel(device::Device& device, const element::ReferenceElement& element)
    : device_(&device),
      to_quadrature_(device, in_columns<T>({&element.to_quadrature()})),
      from_quadrature_(device, in_columns<T>({&element.from_quadrature()})) {}

template <class T>
void PmlKernel<T>::operator()(const Pml<T>& pml) const {
  // The ADE update is best with a thread per point, but the products would leave most of those idle.
  constexpr int best_groups = 24;
  const int points = pml.ades.state_table.points;
  const int groups = std::max(groups_of(rows_per_thread, points), std::min(points, best_groups));
  const int tiles = std::max(1, usual_threads / (tile_size * groups));
  const int bytes = tiles * tile_size * operand_stride(points) * static_cast<int>(sizeof(T));
  const auto kernel = pml_kernel<T>;
  if (constexpr int granted_unasked = 48 * 1024; bytes > granted_unasked) {
    device::gpu::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
                       "reserve shared memory for the PML");
  }
  kernel<<<dim3(groups_of(tiles * tile_size, pml.entries), pml.columns), dim3(tile_size, groups, tiles),
           bytes, device::gpu::native_stream(*device_)>>>(
      {pml, reinterpret_cast<const Rows<T>*>(to_quadrature_.data()),
       reinterpret_cast<const Rows<T>*>(from_quadrature_.data())});
  device::gpu::check(cudaGetLastError(), "launch the PML's kernel");
}

template class PmlKernel<float>;
template class PmlKernel<double>;

}  // namespace curlew::kernels::gpu

// All three kernels work alike. A block stages the operands of a few elements in shared memory, each thread
// computes a few rows for one element, and the rates go out through shared memory in coalesced stores.
#include "cuda/split_kernels.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "cuda/row_products.cuh"
#include "device/gpu_runtime.hpp"
#include "physics/curl.hpp"
#include "physics/upwind_flux.hpp"

namespace curlew::kernels::gpu {
namespace {

constexpr int block_threads = 256;

constexpr int shared_budget = 40 * 1024;  // every GPU grants this much without opting in

template <class T>
struct FaceData {
  UpwindFlux<T> flux;
  FaceLink link;
};

/// Divides small integers by one multiplication, since the order is not known at compile time.
struct Divisor {
  int value;
  unsigned reciprocal;

  explicit Divisor(int divisor) : value(divisor), reciprocal((1U << 31) / divisor + 1) {}
  __device__ int quotient(int dividend) const {
    return static_cast<int>(__umulhi(2U * dividend, reciprocal));
  }
};

template <class T>
struct Job {
  OperatorView<T> op;
  OperatorInput<T> input;
  const Rows<T>* matrix;         ///< [column][matrix][row group]
  const Rows<T>* to_quadrature;  ///< the same, for the weight kernel
  T* rates;
  int first_element, end_element;
  int row_groups;
  int stride;  ///< values of shared memory for each element
  Divisor block_elements, nodes, face_nodes;
};

/// A block's elements and their shared memory, as one thread sees them.
template <class T>
class Block {
 public:
  __device__ explicit Block(const Job<T>& job)
      : job_(job),
        first_(job.first_element + blockIdx.x * job.block_elements.value),
        count_(min(job.block_elements.value, job.end_element - first_)),
        row_group_(job.block_elements.quotient(threadIdx.x)),
        own_(threadIdx.x - row_group_ * job.block_elements.value) {
    __builtin_assume(first_ >= 0);
  }

  __device__ int first() const { return first_; }
  __device__ int count() const { return count_; }
  __device__ bool multiplies() const { return row_group_ < job_.row_groups && own_ < count_; }
  __device__ int own_element() const { return first_ + own_; }
  __device__ T* own_operands() const { return room(own_); }
  __device__ const Rows<T>* own_rows() const { return job_.matrix + row_group_; }
  __device__ int row_group() const { return row_group_; }
  __device__ bool has_element() const { return own_ < count_; }

  /// Adds this thread's rows of `matrix` times its element's operands to `sums`.
  __device__ void multiply(const Rows<T>* matrix, int row_groups, int columns,
                           EH<T> (&sums)[rows_per_thread]) const {
    add_row_products(matrix + row_group_, row_groups, columns, own_operands(), sums);
  }

  __device__ T* room(int element) const {
    extern __shared__ uint4 shared[];
    return reinterpret_cast<T*>(shared) + element * job_.stride;
  }

  /// Where the block's elements start in a field array.
  __device__ std::int64_t start() const { return std::int64_t{first_} * job_.nodes.value * field_components; }

  template <bool add>
  __device__ void write_rates(const EH<T> (&sums)[rows_per_thread], bool in_medium = true) const {
    __syncthreads();
    if (multiplies()) {
      const Medium<T> medium = in_medium ? job_.op.medium(own_element()) : Medium<T>{1, 1};
#pragma unroll
      for (int i = 0; i < rows_per_thread; ++i) {
        const int node = row_group_ * rows_per_thread + i;
        if (node < job_.nodes.value) store_node(room(own_), node, rate_in(medium, sums[i]));
      }
    }
    __syncthreads();

    auto* const rates = reinterpret_cast<Pair<T>*>(job_.rates + start());
    const int element_pairs = job_.nodes.value * pairs_per_node;
    const int pairs = count_ * element_pairs;
    constexpr int in_flight = 4;
    for (int first = threadIdx.x; first < pairs; first += in_flight * block_threads) {
      Pair<T> earlier[in_flight] = {};
#pragma unroll
      for (int k = 0; k < in_flight; ++k) {
        if (const int i = first + k * block_threads; add && i < pairs) earlier[k] = rates[i];
      }
#pragma unroll
      for (int k = 0; k < in_flight; ++k) {
        const int i = first + k * block_threads;
        if (i >= pairs) break;
        const int element = job_.nodes.quotient(i / pairs_per_node);
        const Pair<T> rate = reinterpret_cast<const Pair<T>*>(room(element))[i - element * element_pairs];
        rates[i] = add ? Pair<T>{earlier[k].x + rate.x, earlier[k].y + rate.y} : rate;
      }
    }
  }

 private:
  const Job<T>& job_;
  int first_, count_, row_group_, own_;
};

template <class T>
__device__ __forceinline__ Vec3<T> add_cross(const Vec3<T>& sum, const Vec3<T>& a, const Vec3<T>& b) {
  return {sum.x + a.y * b.z - a.z * b.y, sum.y + a.z * b.x - a.x * b.z, sum.z + a.x * b.y - a.y * b.x};
}

template <class T>
__global__ void __launch_bounds__(block_threads) volume_kernel(const __grid_constant__ Job<T> job) {
  const Block<T> block(job);
  const int nodes = job.nodes.value;
#pragma unroll 2
  for (int i = threadIdx.x; i < block.count() * nodes; i += block_threads) {
    const int element = job.nodes.quotient(i);
    const EH<T> q = load_node(job.input.fields + block.start(), i);
    store_node(block.room(element), i - element * nodes,
               curl_sources(job.op.edges(block.first() + element), q));
  }
  __syncthreads();

  EH<T> sums[rows_per_thread] = {};
  if (block.multiplies()) {
    const Rows<T>* rows = block.own_rows();
#pragma unroll 2
    for (int column = 0; column < nodes; ++column, rows += 3 * job.row_groups) {
      const EH<T> source = load_node(block.own_operands(), column);
      const Rows<T> r = rows[0], s = rows[job.row_groups], t = rows[2 * job.row_groups];
#pragma unroll
      for (int i = 0; i < rows_per_thread; ++i) {
        const Vec3<T> nabla{r.at[i], s.at[i], t.at[i]};
        sums[i] = {add_cross(sums[i].E, nabla, source.E), add_cross(sums[i].H, nabla, source.H)};
      }
    }
    const CurlToCartesian<T> to_cartesian(job.op.edges(block.own_element()));
#pragma unroll
    for (EH<T>& sum : sums) sum = to_cartesian(sum);
  }
  block.template write_rates<false>(sums);
}

template <class T>
__global__ void __launch_bounds__(block_threads) surface_kernel(const __grid_constant__ Job<T> job) {
  const Block<T> block(job);
  const OperatorView<T>& op = job.op;
  const int nodes = job.nodes.value;
  const int face_nodes = job.face_nodes.value;
  const int columns = faces_per_element * face_nodes;

  auto* const faces = reinterpret_cast<FaceData<T>*>(block.room(job.block_elements.value));
  for (unsigned i = threadIdx.x; i < block.count() * faces_per_element; i += block_threads) {
    const int element = block.first() + i / faces_per_element;
    const int face = i % faces_per_element;
    faces[i] = {{op.edges(element), face, op.medium(element), op.outside_share(element, face)},
                op.link(element, face)};
  }
  __syncthreads();

#pragma unroll 2
  for (int i = threadIdx.x; i < block.count() * columns; i += block_threads) {
    const int face = job.face_nodes.quotient(i);
    const int element = face / faces_per_element;
    const int column = i - element * columns;
    const OutsideFace<T> outside(faces[face].link, job.input, op.face_nodes, nodes, face_nodes);
    const EH<T> inside = load_node(job.input.fields + block.start(), element * nodes + op.face_nodes[column]);
    store_node(block.room(element), column, faces[face].flux(inside, outside[i - face * face_nodes]));
  }
  __syncthreads();

  EH<T> sums[rows_per_thread] = {};
  if (block.multiplies()) block.multiply(job.matrix, job.row_groups, columns, sums);
  block.template write_rates<true>(sums);
}

template <class T>
__global__ void __launch_bounds__(block_threads) weight_kernel(const __grid_constant__ Job<T> job) {
  const Block<T> block(job);
  const int nodes = job.nodes.value;
  const int points = job.op.weights.points;
#pragma unroll 2
  for (int i = threadIdx.x; i < block.count() * nodes; i += block_threads) {
    const int element = job.nodes.quotient(i);
    store_node(block.room(element), i - element * nodes, load_node(job.rates + block.start(), i));
  }
  __syncthreads();

  const int point_groups = groups_of(rows_per_thread, points);
  const bool has_points = block.has_element() && block.row_group() < point_groups;
  EH<T> at_points[rows_per_thread] = {};
  if (has_points) block.multiply(job.to_quadrature, point_groups, nodes, at_points);
  __syncthreads();
#pragma unroll
  for (int i = 0; i < rows_per_thread; ++i) {
    const int point = block.row_group() * rows_per_thread + i;
    if (has_points && point < points) {
      store_node(block.own_operands(), point, job.op.weights.at(block.own_element(), point)(at_points[i]));
    }
  }
  __syncthreads();

  EH<T> sums[rows_per_thread] = {};
  if (block.multiplies()) block.multiply(job.matrix, job.row_groups, points, sums);
  block.template write_rates<false>(sums, false);
}

template <class T>
struct Launch {
  void (*kernel)(Job<T>);
  const T* matrix;
  int operands;     ///< nodes of shared memory for each element
  int extra_bytes;  ///< for each element
  const T* to_quadrature = nullptr;

  void operator()(device::Device& device, const OperatorView<T>& op, TileRange tiles,
                  const OperatorInput<T>& input, T* rates) const {
    if (tiles.size() == 0) return;
    const int stride = operand_stride(operands);
    const int element_bytes = stride * static_cast<int>(sizeof(T)) + extra_bytes;
    const int row_groups = groups_of(rows_per_thread, op.nodes_per_element);
    const int threads = to_quadrature != nullptr ? groups_of(rows_per_thread, op.weights.points) : row_groups;
    const int elements = std::min(block_threads / threads, shared_budget / element_bytes);
    const Job<T> job{op,
                     input,
                     reinterpret_cast<const Rows<T>*>(matrix),
                     reinterpret_cast<const Rows<T>*>(to_quadrature),
                     rates,
                     tiles.begin * tile_size,
                     tiles.end * tile_size,
                     row_groups,
                     stride,
                     Divisor(elements),
                     Divisor(op.nodes_per_element),
                     Divisor(op.nodes_per_face)};
    const int blocks = groups_of(elements, tiles.size() * tile_size);
    kernel<<<blocks, block_threads, elements * element_bytes, device::gpu::native_stream(device)>>>(job);
    device::gpu::check(cudaGetLastError(), "launch a kernel of the split pipeline");
  }
};

}  // namespace

template <class T>
SplitKernels<T>::SplitKernels(device::Device& device, const element::ReferenceElement& element,
                              const OperatorView<T>& op)
    : device_(&device),
      op_(op),
      derivatives_(device,
                   in_columns<T>({&element.derivative(0), &element.derivative(1), &element.derivative(2)})),
      lift_(device, in_columns<T>({&element.lift()})) {
  if (op.weights.tiles.size() == 0) return;
  to_quadrature_ = device::Buffer<T>(device, in_columns<T>({&element.to_quadrature()}));
  from_quadrature_ = device::Buffer<T>(device, in_columns<T>({&element.from_quadrature()}));
}

template <class T>
void SplitKernels<T>::set_volume_rates(TileRange tiles, const OperatorInput<T>& input, T* rates) const {
  Launch<T>{volume_kernel<T>, derivatives_.data(), op_.nodes_per_element, 0}(*device_, op_, tiles, input,
                                                                             rates);
}

template <class T>
void SplitKernels<T>::add_surface_rates(TileRange tiles, const OperatorInput<T>& input, T* rates) const {
  const int operands = std::max(op_.nodes_per_element, faces_per_element * op_.nodes_per_face);
  constexpr int face_bytes = faces_per_element * sizeof(FaceData<T>);
  Launch<T>{surface_kernel<T>, lift_.data(), operands, face_bytes}(*device_, op_, tiles, input, rates);
}

template <class T>
void SplitKernels<T>::weigh_rates(T* rates) const {
  Launch<T>{weight_kernel<T>, from_quadrature_.data(), op_.weights.points, 0, to_quadrature_.data()}(
      *device_, op_, op_.weights.tiles, {}, rates);
}

template class SplitKernels<float>;
template class SplitKernels<double>;

}  // namespace curlew::kernels::gpu

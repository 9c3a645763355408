#include "cpu/stage_kernels.hpp"

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

#include <algorithm>
#include <array>

#include "core/arithmetic.hpp"
#include "core/immovable.hpp"

namespace curlew::cpu {
namespace {

/// Treats subnormal numbers as zero while it lives. The far tail of a pulse is full of them, and many
/// processors take a hundred times as long over each.
class FlushSubnormals : Immovable {
#ifdef __SSE2__
 public:
  FlushSubnormals() { _mm_setcsr(saved_ | flush_results | flush_operands); }
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned flush_results = 0x8000;
  static constexpr unsigned flush_operands = 0x0040;
  unsigned saved_ = _mm_getcsr();
#endif
};

template <class T>
TileKernels<T> best_kernels() {
  if constexpr (std::is_same_v<T, float>) {
    return best_instruction_set().in_single;
  } else {
    return best_instruction_set().in_double;
  }
}

/// Room for one tile at the highest order: at most 68 kB, which any thread's stack has.
template <class T>
struct alignas(64) Scratch {
  static constexpr int rows = std::max(faces_per_element * nodes_per_face(highest_order),
                                       padded_to(row_block, nodes_per_element(highest_order)));
  std::array<T, FieldLayout::by_lane(rows).values_per_tile()> values;
};

}  // namespace

template <class T>
StageKernels<T>::StageKernels(Device& /*device*/, const ReferenceElement& element, const OperatorView<T>& op)
    : op_(op),
      kernels_(best_kernels<T>()),
      derivatives_(interleaved<T>({&element.derivative(0), &element.derivative(1), &element.derivative(2)},
                                  row_block)),
      lift_(interleaved<T>({&element.lift()}, row_block)) {}

template <class T>
template <class Kernel, class Output>
void StageKernels<T>::for_each_tile(TileRange tiles, const OperatorInput<T>& input, Kernel kernel,
                                    const Output& output) const {
  constexpr int fewest_nodes_for_threads = 1024;
  const bool worth_threads =
      std::int64_t{tiles.size()} * tile_size * op_.nodes_per_element >= fewest_nodes_for_threads;
#pragma omp parallel if (worth_threads)
  {
    [[maybe_unused]] const FlushSubnormals flush;
    Scratch<T> operands;
    Scratch<T> products;
    const TileJob<T> job{
        op_, input, derivatives_.data(), lift_.data(), operands.values.data(), products.values.data()};
#pragma omp for schedule(static) nowait
    for (int tile = tiles.begin; tile < tiles.end; ++tile) kernel(job, tile, output);
  }
}

template <class T>
void StageKernels<T>::whole_stage(TileRange tiles, const OperatorInput<T>& input,
                                  const LowStorageUpdate<T>& update) const {
  for_each_tile(tiles, input, kernels_.whole_stage, update);
}

template <class T>
void StageKernels<T>::set_volume_rates(TileRange tiles, const OperatorInput<T>& input, T* rates) const {
  for_each_tile(tiles, input, kernels_.set_volume_rates, rates);
}

template <class T>
void StageKernels<T>::add_surface_rates(TileRange tiles, const OperatorInput<T>& input, T* rates) const {
  for_each_tile(tiles, input, kernels_.add_surface_rates, rates);
}

template class StageKernels<float>;
template class StageKernels<double>;

}  // namespace curlew::cpu

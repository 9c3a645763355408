#include "cpu/stage_kernels.hpp"

#include <hwy/cache_control.h>
#include <omp.h>

#include <algorithm>
#include <array>

#include "device/flush_subnormals.hpp"

namespace curlew::kernels::cpu {

template <class T>
StageKernels<T>::StageKernels(device::Device& /*device*/, const element::ReferenceElement& element,
                              const OperatorView<T>& op)
    : op_(op),
      kernels_(best_kernels<T>()),
      face_offsets_(op.face_nodes, op.nodes_per_face),
      lift_(interleaved<T>({&element.lift()}, row_block)),
      to_quadrature_(interleaved<T>({&element.to_quadrature()}, row_block)),
      from_quadrature_(interleaved<T>({&element.from_quadrature()}, row_block)) {
  const auto [derivatives, raise] = element.factored_derivatives();
  lower_nodes_ = raise.columns();
  derivatives_ = interleaved<T>({&derivatives.at(0), &derivatives.at(1), &derivatives.at(2)}, row_block);
  raise_ = interleaved<T>({&raise}, row_block);
}

template <class T>
template <class Kernel, class Output>
void StageKernels<T>::for_each_tile(TileRange tiles, const OperatorInput<T>& input, Kernel kernel,
                                    const Output& output) const {
  constexpr int fewest_nodes_for_threads = 1024;
  const bool worth_threads =
      std::int64_t{tiles.size()} * tile_size * op_.nodes_per_element >= fewest_nodes_for_threads;
  constexpr std::size_t most_cached_bytes = 8 << 20;  // of one array, for each thread
  const bool exceeds_cache =
      field_layout().tile_start(tiles.size()) * sizeof(T) > most_cached_bytes * omp_get_max_threads();
#pragma omp parallel if (worth_threads)
  {
    [[maybe_unused]] const device::FlushSubnormals flush;
    Scratch<T> at_nodes;
    Scratch<T> operands;
    Scratch<T> curl;
    const TileJob<T> job{op_,
                         input,
                         tiles.end,
                         exceeds_cache,
                         &face_offsets_,
                         lower_nodes_,
                         derivatives_.data(),
                         raise_.data(),
                         lift_.data(),
                         to_quadrature_.data(),
                         from_quadrature_.data(),
                         at_nodes.values.data(),
                         operands.values.data(),
                         curl.values.data()};
    // General tiles take longer, so they are divided among the threads separately.
    for (const TileRange run : tiles.cut_at(op_.weights.tiles)) {
#pragma omp for schedule(static) nowait
      for (int tile = run.begin; tile < run.end; ++tile) kernel(job, tile, output);
    }
    hwy::FlushStream();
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

template <class T>
void StageKernels<T>::weigh_rates(T* rates) const {
  for_each_tile(op_.weights.tiles, {}, kernels_.weigh_rates, rates);
}

template class StageKernels<float>;
template class StageKernels<double>;

}  // namespace curlew::kernels::cpu

#include "cpu/layer_kernel.hpp"

#include "device/flush_subnormals.hpp"
#include "device/launch.hpp"

namespace curlew::cpu {

template <class T>
LayerKernel<T>::LayerKernel(Device& /*device*/, const ReferenceElement& element)
    : kernels_(best_kernels<T>()),
      to_quadrature_(interleaved<T>({&element.to_quadrature()}, row_block)),
      from_quadrature_(interleaved<T>({&element.from_quadrature()}, row_block)) {}

template <class T>
void LayerKernel<T>::operator()(const MatchedLayer<T>& layer) const {
  const int tiles = groups_of(tile_size, layer.entries);
#pragma omp parallel if (std::int64_t{layer.entries} * layer.state_table.points >= fewest_items_for_threads)
  {
    [[maybe_unused]] const FlushSubnormals flush;
    Scratch<T> at_points;
    Scratch<T> at_nodes;
    const LayerJob<T> job{layer, to_quadrature_.data(), from_quadrature_.data(), at_points.values.data(),
                          at_nodes.values.data()};
#pragma omp for schedule(static) nowait
    for (int tile = 0; tile < tiles; ++tile) kernels_.add_layer_rates(job, tile);
  }
}

template class LayerKernel<float>;
template class LayerKernel<double>;

}  // namespace curlew::cpu

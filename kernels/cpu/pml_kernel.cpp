#include "cpu/pml_kernel.hpp"

#include "device/launch.hpp"

namespace curlew::kernels::cpu {

template <class T>
PmlKernel<T>::PmlKernel(device::Device& /*device*/, const element::ReferenceElement& element)
    : kernels_(best_kernels<T>()),
      to_quadrature_(interleaved<T>({&element.to_quadrature()}, row_block)),
      from_quadrature_(interleaved<T>({&element.from_quadrature()}, row_block)) {}

template <class T>
void PmlKernel<T>::operator()(const Pml<T>& pml) const {
  const int tiles = groups_of(tile_size, pml.entries);
#pragma omp parallel if (std::int64_t{pml.entries} * pml.columns * pml.ades.state_table.points >= \
                         device::fewest_items_for_threads)
  {
    [[maybe_unused]] const device::FlushSubnormals flush;
    Scratch<T> at_points;
    Scratch<T> at_nodes;
    const PmlJob<T> job{pml, to_quadrature_.data(), from_quadrature_.data(), at_points.values.data(),
                        at_nodes.values.data()};
#pragma omp for schedule(static) nowait
    for (int i = 0; i < tiles * pml.columns; ++i) {
      kernels_.add_pml_rates(job, i / pml.columns, i % pml.columns);
    }
  }
}

template class PmlKernel<float>;
template class PmlKernel<double>;

}  // namespace curlew::kernels::cpu

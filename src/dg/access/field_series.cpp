#include "dg/access/field_series.hpp"

#include "device/launch.hpp"
#include "dg/access/field_exchange.hpp"
#include "dg/access/level_items.hpp"
#include "dg/time/system.hpp"
#include "element/lattice.hpp"

namespace curlew::dg {

template <class T>
FieldSeries<T>::FieldSeries(const Solver& solver) : solver_(&solver) {
  const Discretisation& space = solver.space();
  Matrix matrix = element::bernstein_from(space.scheme.order, space.element.nodes());
  for (int row = 0; row < matrix.rows(); ++row) {
    for (int node = 1; node < matrix.columns(); ++node) matrix(row, 0) += matrix(row, node);
  }
  matrix_ = device::Buffer<T>(space.device, interleaved<T>({&matrix}, FieldsToSeries<T>::rows));
  series_ = device::Buffer<kernels::FourVectors<T>>::zeros(space.device,
                                                           space.part.elements.size() * matrix.rows());
}

template <class T>
void FieldSeries<T>::capture(std::int64_t step) const {
  const Discretisation& space = solver_->space();
  const System<T>& system = solver_->system<T>();
  const int nodes = space.element.node_count();
  for (int level = 0; level < system.op.level_count(); ++level) {
    const auto [items, first_element, first_slot] =
        LevelItems(space, level, groups_of(FieldsToSeries<T>::rows, nodes));
    for_each(space.device, items.count(),
             FieldsToSeries<T>{system.op.view(), system.fields().read_only(), items, matrix_.data(),
                               static_cast<int>(step % 2),
                               series_.data() + std::int64_t{first_element} * nodes, first_slot});
  }
}

template <class T>
void FieldSeries<T>::serialize(const checkpoint::State& state, std::int64_t step) const {
  constexpr std::int64_t per_term = sizeof(kernels::FourVectors<T>) / sizeof(T);
  const int terms = solver_->space().element.node_count();
  const auto start_of = [&](int element) { return per_term * terms * element + step % 2 * field_components; };
  state.rows<T>("fields",
                {{{reinterpret_cast<T*>(series_.data()), series_.size() * per_term},
                  checkpoint::RowLayout::of(checkpoint::all_elements_of(solver_->space().part), start_of,
                                            {{terms, per_term}, {field_components, 1}})}});
}

template class FieldSeries<float>;
template class FieldSeries<double>;

}  // namespace curlew::dg

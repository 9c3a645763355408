#include "dg/access/particle_current.hpp"

#include <numeric>

#include "device/launch.hpp"
#include "dg/access/field_exchange.hpp"
#include "dg/access/level_items.hpp"
#include "dg/time/system.hpp"
#include "element/lattice.hpp"
#include "physics/driven_current.hpp"

namespace curlew::dg {
namespace {

/// The kicks of idle slots stay zero.
kernels::NodeItems all_nodes(const Discretisation& space) {
  return {space.tiling.slot_count(), space.element.node_count()};
}

template <class T>
kernels::NodeItems general_items(const LevelItems& level, const kernels::WeightView<T>& weights, int rows) {
  return {
      std::max(0, std::min(weights.tiles.end * kernels::tile_size, level.first_slot + level.items.entries) -
                      weights.tiles.begin * kernels::tile_size),
      rows};
}

template <class T>
class ForeseenCurrent final : public Term<T> {
 public:
  ForeseenCurrent(const Discretisation& space, const LevelItems& level, const Vec3<T>* kicks,
                  std::shared_ptr<const T> per_step)
      : device_(space.device),
        items_(level.items),
        kicks_(kicks + level.offset()),
        per_step_(std::move(per_step)) {
    std::vector<int> slots(level.first_slot > 0 ? items_.entries : 0);
    std::iota(slots.begin(), slots.end(), level.first_slot);
    if (!slots.empty()) slots_ = {device_, slots};
  }

  void add_rates(const TermInput<T>& input, const kernels::RateSink<T>& rates) const override {
    if (!input.is_driven) return;
    for_each(device_, items_.count(),
             kernels::DrivenCurrent<T>{items_, slots_.data(), kicks_, {*per_step_}, rates});
  }

 private:
  device::Device& device_;
  kernels::NodeItems items_;
  device::Buffer<int> slots_;
  const Vec3<T>* kicks_;
  std::shared_ptr<const T> per_step_;
};

/// Maps the deposited moments to the nodal values of the current density that has those moments.
Matrix density_matrix(const element::ReferenceElement& element) {
  const Matrix coefficients = element::bernstein_from(element.order(), element.nodes());
  Matrix matrix(element.node_count(), element.node_count());
  for (int node = 0; node < matrix.rows(); ++node) {
    const std::vector<double> row = coefficients * element.delta_at(element.nodes()[node]);
    for (int term = 0; term < matrix.columns(); ++term) matrix(node, term) = row[term];
  }
  return matrix;
}

}  // namespace

template <class T>
ParticleCurrent<T>::ParticleCurrent(Solver& solver) : solver_(&solver) {
  const Discretisation& space = solver.space();
  const auto upload = [&](const Matrix& matrix) {
    return device::Buffer<T>(space.device, interleaved<T>({&matrix}, 1));
  };
  moments_ = device::Buffer<kernels::SummedVector<T>>::zeros(
      space.device, space.part.elements.size() * space.element.node_count());
  matrix_ = device::Buffer<double>(space.device, density_matrix(space.element).values());
  to_points_ = upload(space.element.to_quadrature());
  from_points_ = upload(space.element.from_quadrature());
  for (device::Buffer<Vec3<T>>* array : {&kicks_, &last_kicks_, &foreseen_kicks_}) {
    *array = device::Buffer<Vec3<T>>::zeros(space.device, all_nodes(space).count());
  }
  System<T>& system = solver.system<T>();
  for (int number = 0; number < system.op.level_count(); ++number) {
    const LevelItems level(space, number, space.element.node_count());
    const kernels::WeightView<T> weights = system.op.view(number).weights;
    at_points_.make_room(space.device, general_items(level, weights, weights.points).count());
    system.add(number, std::make_unique<ForeseenCurrent<T>>(space, level, foreseen_kicks_.data(), per_step_));
  }
}

template <class T>
void ParticleCurrent<T>::find_kicks(int number) const {
  const Discretisation& space = solver_->space();
  const kernels::OperatorView<T> op = solver_->system<T>().op.view(number);
  const LevelItems level(space, number, space.element.node_count());
  const double scale =
      -6 * si::elementary_charge / (si::eps0 * space.scales.metres() * space.scales.metres());
  for_each(space.device, level.items.count(),
           MomentsToKicks<T>{op, level.items, matrix_.data(),
                             moments_.data() + std::int64_t{level.first_element} * level.items.nodes, scale,
                             kicks_.data() + level.offset(), level.first_slot});

  const kernels::NodeItems nodes = general_items(level, op.weights, level.items.nodes);
  const kernels::NodeItems points = general_items(level, op.weights, op.weights.points);
  Vec3<T>* const kicks = kicks_.data() + nodes.number(op.weights.tiles.begin * kernels::tile_size, 0);
  for_each(space.device, points.count(),
           WeighKicks<T>{op.weights, points, nodes, to_points_.data(), true, kicks, at_points_.data()});
  for_each(space.device, nodes.count(),
           WeighKicks<T>{op.weights, nodes, points, from_points_.data(), false, at_points_.data(), kicks});
}

template <class T>
void ParticleCurrent<T>::use_moments(bool corrects_fields) const {
  const Discretisation& space = solver_->space();
  for (int level = 0; level < solver_->system<T>().op.level_count(); ++level) find_kicks(level);
  space.device.stream().fill(moments_.data(), 0, moments_.bytes());

  const kernels::NodeItems items = all_nodes(space);
  CorrectKicks<T> correction{items, kicks_.data(), last_kicks_.data(), foreseen_kicks_.data(), {}};
  if (corrects_fields) correction.fields = {solver_->system<T>().fields(), 1};
  for_each(space.device, items.count(), correction);
}

template <class T>
void ParticleCurrent<T>::serialize(const checkpoint::State& state) const {
  const kernels::NodeItems items = all_nodes(solver_->space());
  const auto start_of = [&](int element) {
    return 3 * items.number(solver_->space().tiling.slot(element), 0);
  };
  const checkpoint::RowLayout layout =
      checkpoint::RowLayout::of(checkpoint::all_elements_of(solver_->space().part), start_of,
                                {{items.nodes, 3 * kernels::tile_size}, {3, 1}});
  for (const auto& [name, kicks] :
       {std::pair{"last_kicks", &last_kicks_}, {"foreseen_kicks", &foreseen_kicks_}}) {
    state.rows<T>(name, {{{reinterpret_cast<T*>(kicks->data()), 3 * kicks->size()}, layout}});
  }
}

template class ParticleCurrent<float>;
template class ParticleCurrent<double>;

}  // namespace curlew::dg

#include "dg/access/field_patterns.hpp"

#include <Eigen/QR>

#include "device/launch.hpp"
#include "dg/access/pattern_sums.hpp"
#include "dg/time/system.hpp"

namespace curlew::dg {
namespace {

kernels::NodeItems nodes_of_all_slots(const Discretisation& space) {
  return {space.tiling.slot_count(), space.element.node_count()};
}

/// The weights whose sum with a field's nodal E is its product with this pattern.
std::vector<Point> weights_of(const std::vector<ElementFields>& pattern, const Discretisation& space) {
  const kernels::NodeItems items = nodes_of_all_slots(space);
  const element::Quadrature& rule = space.element.quadrature();
  const Matrix& to_points = space.element.to_quadrature();
  std::vector<Point> weights(items.count());
#pragma omp parallel for schedule(dynamic, 256)
  for (int index = 0; index < space.part.size(); ++index) {
    const mesh::PartElement& element = space.part.elements[index];
    const Tensor per_permittivity = inverse(space.media.permittivity(element));
    const std::vector<EH<double>> values = to_points * pattern[index];
    const int slot = space.tiling.slot(index);
    for (int point = 0; point < to_points.rows(); ++point) {
      const PiolaMap map{space.part.shape(element).deformation(rule.points[point])};
      const Point flux = si::eps0 * volume_of(element.corners) * rule.weights[point] *
                         (inverse(map.weight(per_permittivity)) * values[point].E);
      for (int node = 0; node < items.nodes; ++node) {
        Point& weight = weights[items.number(slot, node)];
        weight = weight + to_points(point, node) * flux;
      }
    }
  }
  return weights;
}

void for_each_node(const std::vector<ElementFields>& fields, const Discretisation& space, const auto& visit) {
  const kernels::NodeItems items = nodes_of_all_slots(space);
  for (int index = 0; index < space.part.size(); ++index) {
    const int slot = space.tiling.slot(index);
    for (int node = 0; node < items.nodes; ++node) visit(items.number(slot, node), fields[index][node]);
  }
}

}  // namespace

void add_fields(const Solver& solver, const std::vector<ElementFields>& more) {
  const Discretisation& space = solver.space();
  const kernels::NodeItems items = nodes_of_all_slots(space);
  solver.visit([&]<class T>(const System<T>& system) {
    std::vector<EH<T>> values(items.count());
    for_each_node(more, space, [&](std::int64_t item, const EH<double>& q) {
      values[item] = convert<T>(Scales::from_si(q));
    });
    const device::Buffer<EH<T>> on_device(space.device, values);
    for_each(space.device, items.count(), AddFields<T>{system.fields(), items, on_device.data()});
    system.op.invalidate_ghosts();
    space.device.stream().synchronize();
  });
}

FieldPatterns::FieldPatterns(const Solver& solver, const std::vector<std::vector<ElementFields>>& patterns,
                             const std::vector<double>& amounts)
    : products_(static_cast<int>(patterns.size()), static_cast<int>(patterns.size())),
      tables_(solver.space().device),
      measured_(solver.space().device, patterns.size(), device::Memory::pinned),
      amounts_(solver.space().device, patterns.size()),
      totals_(device::Buffer<double>::zeros(solver.space().device, patterns.size())) {
  const Discretisation& space = solver.space();
  const kernels::NodeItems items = nodes_of_all_slots(space);
  const int count = products_.rows();
  std::vector<const Point*> weights;
  for (int i = 0; i < count; ++i) {
    const std::vector<Point> own = weights_of(patterns[i], space);
    for (int j = 0; j < count; ++j) {
      for_each_node(patterns[j], space,
                    [&](std::int64_t item, const EH<double>& q) { products_(i, j) += dot(own[item], q.E); });
      products_(i, j) = space.ranks.sum(products_(i, j));
    }
    space.ranks.together([&] { weights.push_back(tables_.keep(own).data()); });
  }
  std::vector<double> inverted(products_.values().size());
  // The patterns depend on each other where metal cuts the model in two.
  constexpr double rounding = 1e-11;
  Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> factors;
  factors.setThreshold(rounding).compute(Eigen::MatrixXd::Map(products_.values().data(), count, count));
  Eigen::MatrixXd::Map(inverted.data(), count, count) = factors.pseudoInverse();
  const FindAmounts find{count,
                         measured_.data(),
                         tables_.keep(products_ * amounts).data(),
                         tables_.keep(inverted).data(),
                         amounts_.data(),
                         totals_.data()};

  solver.visit([&]<class T>(const System<T>& system) {
    std::vector<Vec3<T>> values(count * items.count());
    for (int i = 0; i < count; ++i) {
      for_each_node(patterns[i], space, [&](std::int64_t item, const EH<double>& q) {
        values[i * items.count() + item] = convert<T>(q.E);
      });
    }
    const Vec3<T>* const kept = space.ranks.make_together([&] { return tables_.keep(values).data(); });
    restore_ = [&space, &system, items, weights, find, kept, measured = std::span(measured_.data(), count),
                sum = std::make_shared<device::Summation>(space.device)] {
      for (std::size_t i = 0; i < weights.size(); ++i) {
        (*sum)(items.count(), WeighPattern<T>{system.fields().read_only(), items, weights[i]}, &measured[i]);
      }
      if (space.ranks.size() > 1) {
        space.device.stream().synchronize();
        space.ranks.sum(measured);
      }
      for_each(space.device, 1, find);
      for_each(space.device, items.count(),
               AddPatterns<T>{system.fields(), items, find.count, kept, find.amounts});
      system.op.invalidate_ghosts();
    };
  });
}

}  // namespace curlew::dg

#include "dg/access/field_functionals.hpp"

#include <map>
#include <numeric>

#include "device/launch.hpp"
#include "dg/access/functional_sums.hpp"
#include "dg/space/piola_map.hpp"
#include "dg/time/system.hpp"

namespace curlew::dg {

FieldFunctionals::FieldFunctionals(const Solver& solver, int count, const std::vector<Tap>& taps)
    : tables_(solver.space().device) {
  const Discretisation& space = solver.space();
  // The taps of one functional in one element become one set of nodal weights.
  std::map<std::pair<int, int>, std::vector<EH<double>>> merged;
  const mesh::PointInElement* known = nullptr;
  Tensor to_stored{};
  Matrix row;
  for (const auto& [functional, point, own] : taps) {
    if (known == nullptr || known->element != point.element || known->weights != point.weights) {
      const mesh::PartElement& element = space.part[point.element];
      to_stored = transposed(PiolaMap{space.part.shape(element).deformation(point.weights)}
                                 .thickened(element.factors)
                                 .from_stored());
      row = space.element.interpolation_to({&point.weights, 1});
      known = &point;
    }
    std::vector<EH<double>>& sums =
        merged.try_emplace({functional, point.element.value()}, row.columns()).first->second;
    const EH<double> stored = to_stored * own;
    for (int node = 0; node < row.columns(); ++node) sums[node] = sums[node] + row(0, node) * stored;
  }
  std::vector<int> starts(count + 1), slots;
  std::vector<std::vector<EH<double>>> weights;
  for (auto& [key, sums] : merged) {
    ++starts[key.first + 1];
    slots.push_back(space.tiling.slot(key.second));
    weights.push_back(std::move(sums));
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  shares_ = device::Buffer<double>(space.device, slots.size());
  solver.visit([&]<class T>(const System<T>& system) {
    std::vector<EH<T>> by_node(slots.size() * space.element.node_count());
    for (std::size_t i = 0; i < by_node.size(); ++i) {
      by_node[i] = convert<T>(weights[i % slots.size()][i / slots.size()]);
    }
    const WeighElements<T> unbound{
        {}, std::ssize(slots), tables_.keep(slots).data(), tables_.keep(by_node).data(), shares_.data()};
    // NOLINTNEXTLINE(readability-non-const-parameter): the functor writes through it
    sample_ = [&space, &system, unbound, count, starts = tables_.keep(starts).data()](double* values) {
      WeighElements<T> work = unbound;
      work.fields = system.fields().read_only();
      for_each(space.device, work.items, work);
      for_each(space.device, count, AddShares{starts, work.shares, values});
    };
  });
}

}  // namespace curlew::dg

#include "dg/dft/volume_dft.hpp"

#include "dg/time/system.hpp"

namespace curlew::dg {
namespace {

kernels::NodeItems nodes_of(const Discretisation& space) {
  return {space.tiling.slot_count(), space.element.node_count()};
}

std::int64_t signals_of(const Discretisation& space) { return nodes_of(space).count() * field_components; }

}  // namespace

VolumeDft::VolumeDft(const Solver& solver, const Frequencies& frequencies)
    : solver_(&solver),
      dft_(solver.space().device, signals_of(solver.space()), frequencies, FieldSampler<double>::batch,
           FieldSampler<double>::windows) {}

double VolumeDft::bytes_per_frequency(const Discretisation& space) {
  return static_cast<double>(signals_of(space) * sizeof(DeviceComplex));
}

void VolumeDft::add(double time, double weight, int stretch) const {
  const kernels::NodeItems nodes = nodes_of(solver_->space());
  const DftInstant instant{time, {weight}, stretch};
  solver_->visit([&]<class T>(const System<T>& system) {
    dft_.add(FieldSampler<T>{nodes.count(), nodes, system.fields().read_only()}, {&instant, 1});
  });
}

void VolumeDft::serialize(const checkpoint::State& state) const {
  const Discretisation& space = solver_->space();
  const kernels::NodeItems nodes = nodes_of(space);
  const auto start_of = [&](int element) { return 2 * nodes.number(space.tiling.slot(element), 0); };
  // An element's row in the file is [real, imaginary][component][node].
  const checkpoint::RowLayout layout = checkpoint::RowLayout::of(
      checkpoint::all_elements_of(space.part), start_of,
      {{2, 1}, {field_components, 2 * nodes.count()}, {nodes.nodes, 2L * kernels::tile_size}});
  for (int frequency = 0; frequency < dft_.frequency_count(); ++frequency) {
    state.rows<double>(std::to_string(frequency), {{dft_.numbers(0, frequency, 1), layout}});
  }
}

VolumeDft::Copy VolumeDft::fetch(int frequency) const {
  const Discretisation& space = solver_->space();
  Copy copy{&space, std::vector<std::complex<double>>(signals_of(space))};
  space.device.stream().copy(copy.sums.data(), dft_.sums(0, frequency),
                             copy.sums.size() * sizeof(DeviceComplex));
  space.device.stream().synchronize();
  return copy;
}

ElementFields VolumeDft::Copy::read(mesh::LocalElement element, std::complex<double> factor) const {
  const kernels::NodeItems nodes = nodes_of(*space);
  ElementFields values(nodes.nodes);
  for (int node = 0; node < nodes.nodes; ++node) {
    const auto part = [&](int component) {
      return (factor * sums[component * nodes.count() + nodes.number(space->tiling.slot(element), node)])
          .real();
    };
    values[node] = Scales::to_si({{part(0), part(1), part(2)}, {part(3), part(4), part(5)}});
  }
  return values;
}

}  // namespace curlew::dg

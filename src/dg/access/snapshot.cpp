#include "dg/access/snapshot.hpp"

#include "dg/time/system.hpp"

namespace curlew::dg {

Snapshot::Snapshot(const Solver& solver)
    : solver_(&solver), arrived_(solver.space().device.make_event(device::Waiting::sleep)) {
  solver.visit([&]<class T>(const System<T>& system) {
    layout_ = system.op.layout().with_tile_stride(1);
    values_ = device::Buffer<T>(solver.space().device, layout_.tile_start(system.op.tile_count()),
                                device::Memory::pinned);
  });
}

void Snapshot::capture() {
  device::Stream& stream = solver_->space().device.stream();
  solver_->visit([&]<class T>(const System<T>& system) {
    system.state.download(system.column, {0, system.op.tile_count()},
                          std::get<device::Buffer<T>>(values_).data());
  });
  stream.record(*arrived_);
}

ElementFields Snapshot::read(mesh::LocalElement element) const {
  ElementFields values(layout_.nodes);
  const int slot = solver_->space().tiling.slot(element);
  std::visit(
      [&]<class T>(const device::Buffer<T>& buffer) {
        const kernels::FieldView<const T> fields{buffer.data(), layout_};
        for (int node = 0; node < fields.layout.nodes; ++node) {
          values[node] = Scales::to_si(convert<double>(fields.read(slot, node)));
        }
      },
      values_);
  return values;
}

}  // namespace curlew::dg

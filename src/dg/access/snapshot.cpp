#include "dg/access/snapshot.hpp"

#include "dg/time/system.hpp"

namespace curlew::dg {

struct Snapshot::Copy {
  std::variant<device::Buffer<float>, device::Buffer<double>> values;
  kernels::FieldLayout layout{};
};

Snapshot::Snapshot(const Solver& solver)
    : solver_(&solver),
      copy_(std::make_unique<Copy>()),
      arrived_(solver.space().device.make_event(device::Waiting::sleep)) {
  solver.visit([&]<class T>(const System<T>& system) {
    copy_->layout = system.op.layout();
    copy_->values = device::Buffer<T>(solver.space().device, copy_->layout.tile_start(system.op.tile_count()),
                                      device::Memory::pinned);
  });
}

Snapshot::~Snapshot() = default;

void Snapshot::capture() {
  device::Stream& stream = solver_->space().device.stream();
  solver_->visit([&]<class T>(const System<T>& system) {
    const auto& values = std::get<device::Buffer<T>>(copy_->values);
    stream.copy(values.data(), system.state.fields().values, values.bytes());
  });
  stream.record(*arrived_);
}

ElementFields Snapshot::read(mesh::LocalElement element) const {
  ElementFields values(copy_->layout.nodes);
  const int slot = solver_->space().tiling.slot(element);
  std::visit(
      [&]<class T>(const device::Buffer<T>& buffer) {
        const kernels::FieldView<const T> fields{buffer.data(), copy_->layout};
        for (int node = 0; node < fields.layout.nodes; ++node) {
          values[node] = Scales::to_si(convert<double>(fields.read(slot, node)));
        }
      },
      copy_->values);
  return values;
}

}  // namespace curlew::dg

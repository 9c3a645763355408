#include "maxwell/snapshot.hpp"

#include "maxwell/system.hpp"

namespace curlew {

struct Snapshot::Copy {
  std::variant<Buffer<float>, Buffer<double>> values;
  FieldLayout layout{};
};

Snapshot::Snapshot(const Solver& solver)
    : solver_(&solver),
      copy_(std::make_unique<Copy>()),
      arrived_(solver.space().device.make_event(Waiting::sleep)) {
  solver.visit([&]<class T>(const System<T>& system) {
    copy_->layout = system.op.layout();
    copy_->values =
        Buffer<T>(solver.space().device, copy_->layout.tile_start(system.op.tile_count()), Memory::pinned);
  });
}

Snapshot::~Snapshot() = default;

void Snapshot::capture() {
  Stream& stream = solver_->space().device.stream();
  solver_->visit([&]<class T>(const System<T>& system) {
    const auto& values = std::get<Buffer<T>>(copy_->values);
    stream.copy(values.data(), system.state.fields().values, values.bytes());
  });
  stream.record(*arrived_);
}

ElementFields Snapshot::read(LocalElement element) const {
  ElementFields values(copy_->layout.nodes);
  const int slot = solver_->space().tiling.slot(element);
  std::visit(
      [&]<class T>(const Buffer<T>& buffer) {
        const FieldView<const T> fields{buffer.data(), copy_->layout};
        for (int node = 0; node < fields.layout.nodes; ++node) {
          values[node] = Scales::to_si(convert<double>(fields.read(slot, node)));
        }
      },
      copy_->values);
  return values;
}

}  // namespace curlew

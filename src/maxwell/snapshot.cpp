#include "maxwell/snapshot.hpp"

#include "maxwell/pipeline.hpp"

namespace curlew {

struct Snapshot::Copy {
  std::variant<Buffer<float>, Buffer<double>> values;
  FieldLayout layout{};
};

Snapshot::Snapshot(const Solver& solver)
    : solver_(&solver),
      copy_(std::make_unique<Copy>()),
      arrived_(solver.space().device.make_event(Waiting::sleep)) {
  std::visit(
      [&]<class T>(const Storage<T>& storage) {
        copy_->layout = storage.fields.layout;
        copy_->values =
            Buffer<T>(solver.space().device, copy_->layout.tile_start(storage.tiles), Memory::pinned);
      },
      solver.pipeline().storage());
}

Snapshot::~Snapshot() = default;

void Snapshot::capture() {
  Stream& stream = solver_->space().device.stream();
  std::visit(
      [&]<class T>(const Storage<T>& storage) {
        const auto& values = std::get<Buffer<T>>(copy_->values);
        stream.copy(values.data(), storage.fields.values, values.bytes());
      },
      solver_->pipeline().storage());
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

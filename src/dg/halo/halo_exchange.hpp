#pragma once

#include "device/buffer.hpp"
#include "dg/halo/halo_staging.hpp"
#include "dg/halo/stage_timeline.hpp"
#include "dg/space/discretisation.hpp"
#include "physics/field_operations.hpp"

namespace curlew::dg {

/// How one rank's halo is laid out. After the slot of zeros come the faces of other ranks, those from across
/// periodic pairs, and last the ghosts. A peer's faces travel in the order of their senders' time levels, so
/// that those which are due come first. Each face that travels has adjacent slots for all columns, so that
/// one message carries the batch.
class HaloSlots {
 public:
  static constexpr int first_shared = 1;

  HaloSlots(const mesh::MeshPart& part, int columns);

  /// The slot in which the far side of a shared face arrives.
  int of_shared(int index, int column) const {
    return first_shared + incoming_places_[index] * columns_ + column;
  }
  /// The place from which its near side leaves.
  int outgoing_place(int index, int column) const { return outgoing_places_[index] * columns_ + column; }
  int of_wrapped(int index, int column) const {
    return first_shared + (static_cast<int>(incoming_places_.size()) + index) * columns_ + column;
  }
  int first_ghost() const { return of_wrapped(wrapped_count_, 0); }

  /// For each peer, the faces whose senders are on this level or a finer one.
  const std::vector<parallel::HaloShare>& shares_up_to(int level) const { return shares_[level]; }

 private:
  std::vector<int> incoming_places_, outgoing_places_;
  std::vector<std::vector<parallel::HaloShare>> shares_;
  int wrapped_count_, columns_;
};

/// Brings the fields on shared faces from the other ranks, and from across periodic pairs. Kernels that are
/// queued between `begin` and `end` run while the values travel.
template <class T>
class HaloExchange {
 public:
  HaloExchange(const Discretisation& space, const HaloSlots& slots);

  /// Queues the packing of one time level's faces. The fields are the first column's.
  void pack(int level, kernels::FieldView<const T> fields) const;

  /// Sends the packed faces of this level and all finer ones.
  void begin(int level, StageRecorder* recorder);
  /// Kernels that are queued after this see the new halo.
  void end(StageRecorder* recorder);

  /// Most MPIs move a long message only while they are being called. A GPU's host is free to wait inside
  /// MPI, but a CPU must break off its work now and then to call `make_progress`.
  bool needs_progress() const { return is_under_way_ && device_.backend() == device::Backend::cpu; }
  void make_progress(StageRecorder* recorder) {
    if (is_under_way_ && messages_.have_arrived()) deliver(recorder);
  }

  /// Makes room for ghosts, between stages, and returns the first new slot. The halo moves.
  int add_slots(int count);

  const T* halo() const { return &halo_.data()->E.x; }
  EH<T>* slot(int number) const { return halo_.data() + std::int64_t{number} * nodes_per_face_; }

 private:
  struct LevelFaces {
    device::Buffer<kernels::FaceToPack> shared, wrapped;
  };

  EH<T>* incoming() const { return slot(HaloSlots::first_shared); }
  const std::vector<parallel::HaloShare>& shares() const { return slots_.shares_up_to(level_under_way_); }
  void start_messages();
  void deliver(StageRecorder* recorder);

  device::Device& device_;
  int nodes_per_face_;
  device::Buffer<std::uint8_t> node_lists_;
  const HaloSlots& slots_;
  std::vector<LevelFaces> faces_;
  device::Buffer<EH<T>> outgoing_;
  device::Buffer<EH<T>> halo_;
  std::optional<HaloStaging> staging_;
  std::unique_ptr<device::Stream> copies_;
  std::unique_ptr<device::Event> packed_, ready_to_send_, arrived_;
  parallel::HaloMessages messages_;
  bool is_under_way_ = false;
  int level_under_way_ = 0;
};

}  // namespace curlew::dg

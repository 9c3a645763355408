#pragma once

#include "device/buffer.hpp"
#include "dg/halo/gpu_share.hpp"
#include "dg/halo/stage_timeline.hpp"
#include "dg/space/discretisation.hpp"
#include "parallel/transport/choose.hpp"
#include "physics/field_operations.hpp"

namespace curlew::dg {

/// How one rank's halo is laid out. After the slot of zeros come the faces of other ranks, those from across
/// periodic pairs, and last the ghosts. A peer's faces travel in the order of their senders' time levels, so
/// that those which are due come first. Each face that travels has adjacent slots for all columns, so that
/// one message carries the batch.
class HaloSlots {
 public:
  static constexpr int first_shared = 1;

  /// How many of a peer's faces are sent and received in one exchange, counted from the first.
  struct Share {
    int outgoing, incoming;
  };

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
  const std::vector<Share>& shares_up_to(int level) const { return shares_[level]; }

 private:
  std::vector<int> incoming_places_, outgoing_places_;
  std::vector<std::vector<Share>> shares_;
  int wrapped_count_, columns_;
};

/// Brings the fields on shared faces from the other ranks, and from across periodic pairs. Kernels that are
/// queued between `begin` and `end` run while the values travel.
template <class T>
class HaloExchange {
 public:
  HaloExchange(const Discretisation& space, const HaloSlots& slots);

  /// Chooses the transports. All ranks must call it before the first exchange, unless there is only one.
  void connect(const parallel::TransportChoice& choice, Log& log);
  /// Those that any pair of ranks uses.
  const std::vector<parallel::TransportKind>& transports() const { return transports_.kinds; }
  /// Whether no rank's host takes part, so that exchanges may go into a CUDA graph.
  bool suits_graphs() const { return suits_graphs_; }
  const GpuShare& gpu_share() const { return share_; }

  // Each queues the copying of one time level's faces: across periodic pairs, or into the outgoing messages.
  // The fields are the first column's.
  void wrap(int level, kernels::FieldView<const T> fields) const {
    pack_into(slot(0), faces_[level].wrapped, fields);
  }
  void pack(int level, kernels::FieldView<const T> fields) const {
    pack_into(outgoing_.data(), faces_[level].shared, fields);
  }

  /// Sends the packed faces of this level and all finer ones.
  void begin(int level, StageRecorder* recorder);
  /// Kernels that are queued after this see the new halo. Each branch of a graph may call it.
  void end(StageRecorder* recorder);

  /// Most MPIs move a long message only while they are being called. A GPU's host is free to wait inside
  /// MPI, but a CPU must break off its work now and then to call `make_progress`.
  bool needs_progress() const { return awaits_host_ && device_.backend() == device::Backend::cpu; }
  void make_progress() const {
    for (const auto& transport : transports_.own) transport->make_progress();
  }

  /// Makes room for ghosts, between stages, and returns the first new slot. The halo moves.
  int add_slots(int count);

  const T* halo() const { return &halo_.data()->E.x; }
  EH<T>* slot(int number) const { return halo_.data() + std::int64_t{number} * nodes_per_face_; }

 private:
  struct Faces {
    device::Buffer<kernels::FaceToPack> list;
    device::Buffer<kernels::BlochTurn<T>> turns;
  };
  struct LevelFaces {
    Faces shared, wrapped;
  };

  void pack_into(EH<T>* packed, const Faces& faces, kernels::FieldView<const T> fields) const;
  parallel::Messages messages() const;
  void receive(device::Stream& stream, StageRecorder* recorder);

  const Discretisation& space_;
  device::Device& device_ = space_.device;
  int nodes_per_face_;
  device::Buffer<std::uint8_t> node_lists_;
  const HaloSlots& slots_;
  std::vector<LevelFaces> faces_;
  device::Buffer<EH<T>> outgoing_;
  device::Buffer<EH<T>> halo_;
  std::unique_ptr<device::Stream> side_;  // on which the transports work outside a graph
  std::unique_ptr<device::Event> packed_, arrived_;

  parallel::Transports transports_;
  GpuShare share_ = GpuShare::whole(device_);
  bool needs_host_ = false, suits_graphs_ = true;

  int level_under_way_ = 0;
  bool is_under_way_ = false, awaits_host_ = false;
};

}  // namespace curlew::dg

#include "maxwell/halo_exchange.hpp"

#include "device/launch.hpp"
#include "parallel/mpi_session.hpp"

namespace curlew {
namespace {

constexpr std::array<CornerOrder, 6> corner_orders{
    {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}};

/// [corner order][face][node]
std::vector<std::uint8_t> node_lists_of(const ReferenceElement& element) {
  std::vector<std::uint8_t> nodes;
  for (const CornerOrder& order : corner_orders) {
    for (int face = 0; face < faces_per_element; ++face) {
      for (int i = 0; i < element.face_node_count(); ++i) nodes.push_back(element.face_node(face, i, order));
    }
  }
  return nodes;
}

std::vector<FaceToPack> to_pack(const std::vector<SentFace>& faces, int nodes_per_face) {
  std::vector<FaceToPack> list;
  list.reserve(faces.size());
  for (const SentFace& face : faces) {
    const auto order = static_cast<int>(
        std::find(corner_orders.begin(), corner_orders.end(), face.corner_order) - corner_orders.begin());
    list.push_back({face.own.element.value(), (order * faces_per_element + face.own.face) * nodes_per_face});
  }
  return list;
}

}  // namespace

template <class T>
HaloExchange<T>::HaloExchange(const Discretisation& space, const HaloSlots& slots)
    : device_(space.device),
      nodes_per_face_(space.element.face_node_count()),
      node_lists_(device_, node_lists_of(space.element)),
      faces_(device_, to_pack(space.part.shared_faces, nodes_per_face_)),
      wrapped_faces_(device_, to_pack(space.part.wrapped_faces, nodes_per_face_)),
      first_wrapped_slot_(slots.of_wrapped(0)),
      outgoing_(device_, faces_.size() * nodes_per_face_),
      halo_(Buffer<EH<T>>::zeros(device_, std::int64_t{slots.first_ghost()} * nodes_per_face_)),
      is_staged_(device_.backend() == Backend::cuda && !mpi_takes_gpu_buffers()),
      staged_outgoing_(device_, is_staged_ ? outgoing_.size() : 0, Memory::pinned),
      staged_incoming_(device_, is_staged_ ? outgoing_.size() : 0, Memory::pinned),
      copies_(device_.make_stream()),
      packed_(device_.make_event(Waiting::spin)),
      ready_to_send_(device_.make_event(Waiting::spin)),
      arrived_(device_.make_event(Waiting::spin)),
      messages_(space.ranks, space.part.peers, nodes_per_face_ * sizeof(EH<T>)) {}

template <class T>
int HaloExchange<T>::add_slots(int count) {
  const auto first = static_cast<int>(halo_.size() / nodes_per_face_);
  if (count == 0) return first;
  device_.stream().synchronize();
  halo_ = Buffer<EH<T>>::zeros(device_, std::int64_t{first + count} * nodes_per_face_);
  return first;
}

template <class T>
void HaloExchange<T>::pack(FieldView<const T> fields, const Buffer<FaceToPack>& faces, EH<T>* packed) const {
  for_each(device_, faces.size() * nodes_per_face_,
           PackFaces<T>{fields, faces.data(), node_lists_.data(), nodes_per_face_, packed});
}

// The buffers are free again by the time that they are reused: the packing waits in the main stream
// behind the kernels that read the last halo, and everything else waits for the packing.
template <class T>
void HaloExchange<T>::begin(FieldView<const T> fields, StageRecorder* recorder) {
  pack(fields, wrapped_faces_, slot(first_wrapped_slot_));
  if (!has_peers()) {
    for (const Moment moment : {Moment::packed, Moment::sent, Moment::arrived}) {
      StageRecorder::mark(recorder, moment, device_.stream());
    }
    return;
  }
  pack(fields, faces_, outgoing_.data());
  StageRecorder::mark(recorder, Moment::packed, device_.stream());
  device_.stream().record(*packed_);
  copies_->wait_for(*packed_);
  if (is_staged_) copies_->copy(staged_outgoing_.data(), outgoing_.data(), outgoing_.bytes());
  StageRecorder::mark(recorder, Moment::sent, *copies_);
  copies_->record(*ready_to_send_);
  is_under_way_ = true;
  // A GPU's host must first queue the kernel that hides the exchange, and only then wait for the packing.
  if (device_.backend() == Backend::cpu) start_messages();
}

template <class T>
void HaloExchange<T>::make_progress(StageRecorder* recorder) {
  if (is_under_way_ && messages_.have_arrived()) deliver(recorder);
}

template <class T>
void HaloExchange<T>::end(StageRecorder* recorder) {
  if (!is_under_way_) return;
  if (device_.backend() != Backend::cpu) start_messages();
  messages_.wait();
  deliver(recorder);
}

template <class T>
void HaloExchange<T>::deliver(StageRecorder* recorder) {
  if (is_staged_) copies_->copy(incoming(), staged_incoming_.data(), staged_incoming_.bytes());
  StageRecorder::mark(recorder, Moment::arrived, *copies_);
  copies_->record(*arrived_);
  device_.stream().wait_for(*arrived_);
  is_under_way_ = false;
}

template <class T>
void HaloExchange<T>::start_messages() {
  ready_to_send_->synchronize();
  if (is_staged_) {
    messages_.start(staged_outgoing_.data(), staged_incoming_.data());
  } else {
    messages_.start(outgoing_.data(), incoming());
  }
}

template class HaloExchange<float>;
template class HaloExchange<double>;

}  // namespace curlew

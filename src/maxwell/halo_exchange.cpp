#include "maxwell/halo_exchange.hpp"

#include "device/launch.hpp"
#include "maxwell/operator_data.hpp"
#include "parallel/mpi_session.hpp"
#include "physics/field_operations.hpp"

namespace curlew {
namespace {

std::vector<FaceLink> links_to(const std::vector<LocalFace>& faces) {
  std::vector<FaceLink> links;
  links.reserve(faces.size());
  for (const LocalFace& face : faces) links.push_back(FaceLink::to_element(face.element.value(), face.face));
  return links;
}

}  // namespace

template <class T>
HaloExchange<T>::HaloExchange(const Discretisation& space, const OperatorView<T>& op)
    : device_(space.device),
      op_(op),
      faces_(device_, links_to(space.part.shared_faces)),
      outgoing_(device_, faces_.size() * op.nodes_per_face),
      halo_(Buffer<EH<T>>::zeros(device_, outgoing_.size() + halo_slot_of(0) * op.nodes_per_face)),
      is_staged_(device_.backend() == Backend::cuda && !mpi_takes_gpu_buffers()),
      staged_outgoing_(device_, is_staged_ ? outgoing_.size() : 0, Memory::pinned),
      staged_incoming_(device_, is_staged_ ? outgoing_.size() : 0, Memory::pinned),
      copies_(device_.make_stream()),
      packed_(device_.make_event(Waiting::spin)),
      ready_to_send_(device_.make_event(Waiting::spin)),
      arrived_(device_.make_event(Waiting::spin)),
      messages_(space.ranks, space.part.peers, op.nodes_per_face * sizeof(EH<T>)) {}

template <class T>
EH<T>* HaloExchange<T>::incoming() const {
  return halo_.data() + halo_slot_of(0) * op_.nodes_per_face;
}

// The buffers are free again by the time that they are reused: the packing waits in the main stream
// behind the kernels that read the last halo, and everything else waits for the packing.
template <class T>
void HaloExchange<T>::begin(FieldView<const T> fields, StageRecorder* recorder) {
  if (!has_peers()) {
    for (const Moment moment : {Moment::packed, Moment::sent, Moment::arrived}) {
      StageRecorder::mark(recorder, moment, device_.stream());
    }
    return;
  }
  for_each(device_, outgoing_.size(), PackFaces<T>{op_, fields, faces_.data(), outgoing_.data()});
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

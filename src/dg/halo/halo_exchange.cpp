#include "dg/halo/halo_exchange.hpp"

#include <algorithm>
#include <utility>

#include "device/launch.hpp"
#include "parallel/mpi_session.hpp"

namespace curlew::dg {
namespace {

constexpr std::array<mesh::CornerOrder, 6> corner_orders{
    {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}};

/// [corner order][face][node]
std::vector<std::uint8_t> node_lists_of(const element::ReferenceElement& element) {
  std::vector<std::uint8_t> nodes;
  for (const mesh::CornerOrder& order : corner_orders) {
    for (int face = 0; face < faces_per_element; ++face) {
      for (int i = 0; i < element.face_node_count(); ++i) nodes.push_back(element.face_node(face, i, order));
    }
  }
  return nodes;
}

/// The faces of one level. `place_of` maps a face's index and a column to its place among the packed faces.
std::vector<kernels::FaceToPack> to_pack(const std::vector<mesh::SentFace>& faces, int level,
                                         const Discretisation& space, const auto& place_of) {
  std::vector<kernels::FaceToPack> list;
  for (int index = 0; index < std::ssize(faces); ++index) {
    const mesh::SentFace& face = faces[index];
    if (space.part[face.own.element].level != level) continue;
    const auto order =
        static_cast<int>(std::ranges::find(corner_orders, face.corner_order) - corner_orders.begin());
    for (int column = 0; column < space.scheme.columns; ++column) {
      list.push_back({space.batch().slot(space.tiling.slot(face.own.element), column),
                      (order * faces_per_element + face.own.face) * space.element.face_node_count(),
                      place_of(index, column)});
    }
  }
  return list;
}

/// A face's share of a message.
template <class T>
std::size_t bytes_per_face(const Discretisation& space) {
  return sizeof(EH<T>) * space.element.face_node_count() * space.scheme.columns;
}

}  // namespace

HaloSlots::HaloSlots(const mesh::MeshPart& part, int columns)
    : incoming_places_(part.shared_faces.size()),
      outgoing_places_(part.shared_faces.size()),
      shares_(part.levels.size()),
      wrapped_count_(static_cast<int>(part.wrapped_faces.size())),
      columns_(columns) {
  int first = 0;
  for (const parallel::HaloPeer& peer : part.peers) {
    parallel::HaloShare share{};
    for (int level = 0; level < part.outline.level_count(); ++level) {
      for (int index = first; index < first + peer.faces; ++index) {
        const mesh::LocalFace& face = part.shared_faces[index].own;
        if (part[face.element].level == level) outgoing_places_[index] = first + share.outgoing++;
        if (std::cmp_equal(part.neighbour(face).level, level)) {
          incoming_places_[index] = first + share.incoming++;
        }
      }
      shares_[level].push_back(share);
    }
    first += peer.faces;
  }
}

template <class T>
HaloExchange<T>::HaloExchange(const Discretisation& space, const HaloSlots& slots)
    : device_(space.device),
      nodes_per_face_(space.element.face_node_count()),
      node_lists_(device_, node_lists_of(space.element)),
      slots_(slots),
      outgoing_(device_, space.part.shared_faces.size() * space.scheme.columns * nodes_per_face_),
      halo_(device::Buffer<EH<T>>::zeros(device_, std::int64_t{slots.first_ghost()} * nodes_per_face_)),
      copies_(device_.make_stream()),
      packed_(device_.make_event(device::Waiting::spin)),
      ready_to_send_(device_.make_event(device::Waiting::spin)),
      arrived_(device_.make_event(device::Waiting::spin)),
      messages_(space.ranks, space.part.peers, bytes_per_face<T>(space)) {
  if (device_.backend() == device::Backend::cuda && !parallel::mpi_takes_gpu_buffers()) {
    staging_.emplace(device_, space.ranks, space.part.peers, bytes_per_face<T>(space));
  }
  const auto outgoing_place = [&](int index, int column) { return slots.outgoing_place(index, column); };
  const auto wrapped_slot = [&](int index, int column) { return slots.of_wrapped(index, column); };
  for (int level = 0; level < std::ssize(space.part.levels); ++level) {
    faces_.push_back({{device_, to_pack(space.part.shared_faces, level, space, outgoing_place)},
                      {device_, to_pack(space.part.wrapped_faces, level, space, wrapped_slot)}});
  }
}

template <class T>
int HaloExchange<T>::add_slots(int count) {
  const auto first = static_cast<int>(halo_.size() / nodes_per_face_);
  if (count == 0) return first;
  device_.stream().synchronize();
  halo_ = device::Buffer<EH<T>>::zeros(device_, std::int64_t{first + count} * nodes_per_face_);
  return first;
}

template <class T>
void HaloExchange<T>::pack(int level, kernels::FieldView<const T> fields) const {
  const auto pack_into = [&](EH<T>* packed, const device::Buffer<kernels::FaceToPack>& faces) {
    for_each(device_, faces.size() * nodes_per_face_,
             kernels::PackFaces<T>{fields.whole_batch(), faces.data(), node_lists_.data(), nodes_per_face_,
                                   packed});
  };
  pack_into(slot(0), faces_[level].wrapped);
  pack_into(outgoing_.data(), faces_[level].shared);
}

// The buffers are free again by the time that they are reused: the packing waits in the main stream
// behind the kernels that read the last halo, and everything else waits for the packing.
template <class T>
void HaloExchange<T>::begin(int level, StageRecorder* recorder) {
  if (staging_) staging_->meet_peers();  // not before, since the constructor must not communicate
  level_under_way_ = level;
  if (std::ranges::all_of(shares(), [](const auto& share) { return share.outgoing + share.incoming == 0; })) {
    for (const Moment moment : {Moment::packed, Moment::sent, Moment::arrived}) {
      StageRecorder::mark(recorder, moment, device_.stream());
    }
    return;
  }
  StageRecorder::mark(recorder, Moment::packed, device_.stream());
  device_.stream().record(*packed_);
  copies_->wait_for(*packed_);
  if (staging_) staging_->copy_out(*copies_, outgoing_.data(), shares());
  StageRecorder::mark(recorder, Moment::sent, *copies_);
  copies_->record(*ready_to_send_);
  is_under_way_ = true;
  // A GPU's host must first queue the kernel that hides the exchange, and only then wait for the packing.
  if (device_.backend() == device::Backend::cpu) start_messages();
}

template <class T>
void HaloExchange<T>::end(StageRecorder* recorder) {
  if (!is_under_way_) return;
  if (device_.backend() != device::Backend::cpu) start_messages();
  messages_.wait();
  deliver(recorder);
}

template <class T>
void HaloExchange<T>::deliver(StageRecorder* recorder) {
  if (staging_) staging_->copy_in(*copies_, incoming(), shares());
  StageRecorder::mark(recorder, Moment::arrived, *copies_);
  copies_->record(*arrived_);
  device_.stream().wait_for(*arrived_);
  is_under_way_ = false;
}

template <class T>
void HaloExchange<T>::start_messages() {
  ready_to_send_->synchronize();
  staging_ ? staging_->start(messages_, shares()) : messages_.start(outgoing_.data(), incoming(), shares());
}

template class HaloExchange<float>;
template class HaloExchange<double>;

}  // namespace curlew::dg

#include "dg/halo/halo_exchange.hpp"

#include <algorithm>
#include <utility>

#include "device/graph.hpp"
#include "device/launch.hpp"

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

/// The far side of a periodic pair sees a Bloch wave times exp(-j phase).
template <class T>
std::vector<kernels::BlochTurn<T>> turns_of(const std::vector<mesh::SentFace>& faces, int level,
                                            const Discretisation& space) {
  std::vector<kernels::BlochTurn<T>> turns;
  for (const mesh::SentFace& face : faces) {
    if (!space.scheme.is_bloch || space.part[face.own.element].level != level) continue;
    const std::optional<Boundary>& pair = space.media.boundary(space.part.neighbour(face.own).surfaces);
    const double phase = pair ? pair->phase : 0;
    for (int column = 0; column < space.scheme.columns; ++column) {
      turns.push_back({space.batch().slot(space.tiling.slot(face.own.element), column ^ 1),
                       static_cast<T>(std::cos(phase)),
                       static_cast<T>(std::sin(column % 2 == 0 ? phase : -phase))});
    }
  }
  return turns;
}

/// The exchange of each level is one of the links' patterns.
std::vector<parallel::Link> links_of(const mesh::MeshPart& part, const HaloSlots& slots,
                                     std::size_t face_bytes) {
  std::vector<parallel::Link> links;
  std::size_t offset = 0;
  for (std::size_t peer = 0; peer < part.peers.size(); ++peer) {
    parallel::Link& link = links.emplace_back(parallel::Link{part.peers[peer].rank, offset});
    for (int level = 0; level < part.outline.level_count(); ++level) {
      const HaloSlots::Share share = slots.shares_up_to(level)[peer];
      link.shares.push_back({share.outgoing * face_bytes, share.incoming * face_bytes});
    }
    offset += link.capacity();
  }
  return links;
}

/// Enough blocks to move the faces while the other multiprocessors work on the interior, and no more.
int blocks_for(const mesh::MeshPart& part, std::size_t face_bytes) {
  constexpr double per_face_and_element = 60, least_bytes_each = 8e3, most = 8;
  const auto faces = static_cast<double>(part.shared_faces.size());
  const double wanted = std::min(per_face_and_element * faces / std::max(part.size(), 1),
                                 faces * static_cast<double>(face_bytes) / least_bytes_each);
  return static_cast<int>(std::clamp(std::ceil(wanted), 1.0, most));
}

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
  for (const mesh::HaloPeer& peer : part.peers) {
    Share share{};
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
    : space_(space),
      nodes_per_face_(space.element.face_node_count()),
      node_lists_(device_, node_lists_of(space.element)),
      slots_(slots),
      outgoing_(device_, space.part.shared_faces.size() * space.scheme.columns * nodes_per_face_),
      halo_(device::Buffer<EH<T>>::zeros(device_, std::int64_t{slots.first_ghost()} * nodes_per_face_)),
      side_(device_.make_stream()),
      packed_(device_.make_event(device::Waiting::spin)),
      arrived_(device_.make_event(device::Waiting::spin)) {
  const auto outgoing_place = [&](int index, int column) { return slots.outgoing_place(index, column); };
  const auto wrapped_slot = [&](int index, int column) { return slots.of_wrapped(index, column); };
  for (int level = 0; level < std::ssize(space.part.levels); ++level) {
    const auto faces_of = [&](const std::vector<mesh::SentFace>& sent, const auto& place_of) {
      return Faces{{device_, to_pack(sent, level, space, place_of)},
                   {device_, turns_of<T>(sent, level, space)}};
    };
    faces_.push_back({faces_of(space.part.shared_faces, outgoing_place),
                      faces_of(space.part.wrapped_faces, wrapped_slot)});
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
void HaloExchange<T>::connect(const parallel::TransportChoice& choice, Log& log) {
  const std::size_t face_bytes = bytes_per_face<T>(space_);
  const GpuShare share = GpuShare::beside_exchange(device_, blocks_for(space_.part, face_bytes));
  transports_ = choose_transports(
      {device_, space_.ranks, links_of(space_.part, slots_, face_bytes), share.spared}, choice, log);
  needs_host_ = std::ranges::any_of(transports_.own, &parallel::Transport::needs_host);
  if (!std::ranges::all_of(transports_.own, &parallel::Transport::needs_host)) share_ = share;
  // NCCL wants both ends of a message in a graph, or neither.
  suits_graphs_ = space_.ranks.max(needs_host_ ? 1 : 0) == 0;
}

template <class T>
void HaloExchange<T>::pack_into(EH<T>* packed, const Faces& faces, kernels::FieldView<const T> fields) const {
  for_each(device_, faces.list.size() * nodes_per_face_,
           kernels::PackFaces<T>{fields.whole_batch(), faces.list.data(), node_lists_.data(), nodes_per_face_,
                                 packed, faces.turns.data()});
}

template <class T>
parallel::Messages HaloExchange<T>::messages() const {
  return {level_under_way_, reinterpret_cast<const char*>(outgoing_.data()),
          reinterpret_cast<char*>(slot(HaloSlots::first_shared))};
}

// The buffers are free again by the time that they are reused: the packing waits in the main stream
// behind the kernels that read the last halo, and everything else waits for the packing.
template <class T>
void HaloExchange<T>::begin(int level, StageRecorder* recorder) {
  level_under_way_ = level;
  is_under_way_ = std::ranges::any_of(slots_.shares_up_to(level), [](const HaloSlots::Share& share) {
    return share.outgoing + share.incoming > 0;
  });
  StageRecorder::mark(recorder, Moment::packed, device_.stream());
  if (!is_under_way_) {
    for (const Moment moment : {Moment::sent, Moment::arrived}) {
      StageRecorder::mark(recorder, moment, device_.stream());
    }
    return;
  }
  if (transports_.own.empty()) throw std::logic_error("the halo exchange has not been connected");
  // In a graph, the caller has put this on a branch of its own.
  device::Stream& stream = is_in_a_graph(device_) ? device_.stream() : *side_;
  if (&stream == side_.get()) {
    device_.stream().record(*packed_);
    stream.wait_for(*packed_);
  }
  if (!needs_host_ && transports_.own.size() == 1 && recorder == nullptr) {
    transports_.own.front()->exchange(messages(), stream);
    return stream.record(*arrived_);
  }
  for (const auto& transport : transports_.own) transport->send(messages(), stream);
  StageRecorder::mark(recorder, Moment::sent, stream);
  awaits_host_ = needs_host_;
  if (!awaits_host_) receive(stream, recorder);
}

template <class T>
void HaloExchange<T>::receive(device::Stream& stream, StageRecorder* recorder) {
  for (const auto& transport : transports_.own) transport->receive(messages(), stream);
  StageRecorder::mark(recorder, Moment::arrived, stream);
  stream.record(*arrived_);
}

template <class T>
void HaloExchange<T>::end(StageRecorder* recorder) {
  if (std::exchange(awaits_host_, false)) receive(*side_, recorder);
  if (is_under_way_) device_.stream().wait_for(*arrived_);
}

template class HaloExchange<float>;
template class HaloExchange<double>;

}  // namespace curlew::dg

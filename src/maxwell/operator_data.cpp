#include "maxwell/operator_data.hpp"

#include "core/arithmetic.hpp"
#include "device/launch.hpp"
#include "physics/field_operations.hpp"
#include "physics/upwind_flux.hpp"

namespace curlew {
namespace {

struct FaceCoupling {
  FaceLink link = FaceLink::to_wall();
  double outside_share = 0;
};

struct ElementCoupling {
  Edges<double> edges{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  Medium<double> medium{1, 1};
  std::array<FaceCoupling, faces_per_element> faces;
};

/// Nothing, where the fields go on beyond the face.
std::optional<double> wall_share(const Beyond& beyond, const Media& media) {
  const std::optional<Boundary> wall = media.wall(beyond);
  if (!wall) return std::nullopt;
  switch (wall->type) {
    case BoundaryType::pec:
    case BoundaryType::impedance: return WallShare::pec;
    case BoundaryType::pmc: return WallShare::pmc;
    case BoundaryType::absorbing: return WallShare::absorbing;
    case BoundaryType::periodic: break;
  }
  return std::nullopt;
}

FaceLink link_to(const Beyond& beyond, const HaloSlots& slots) {
  switch (beyond.kind) {
    case Beyond::Kind::own_element: return FaceLink::to_element(beyond.index, beyond.face);
    case Beyond::Kind::other_rank: return FaceLink::to_halo(HaloSlots::of_shared(beyond.index));
    case Beyond::Kind::wrapped: return FaceLink::to_halo(slots.of_wrapped(beyond.index));
    case Beyond::Kind::nothing: break;
  }
  return FaceLink::to_wall();
}

ElementCoupling couple(const PartElement& element, const Discretisation& space, const HaloSlots& slots) {
  const Material& inside = space.media.material(element.regions);
  ElementCoupling coupling{space.scales.edges(element.corners),
                           {1 / inside.permittivity.mean(), 1 / inside.permeability.mean()},
                           {}};
  for (int face = 0; face < faces_per_element; ++face) {
    const Beyond& beyond = element.faces[face];
    if (const std::optional<double> share = wall_share(beyond, space.media)) {
      coupling.faces[face] = {FaceLink::to_wall(), *share};
    } else {
      coupling.faces[face] = {
          link_to(beyond, slots),
          outside_share(inside.impedance(), space.media.material(beyond.regions).impedance())};
    }
  }
  return coupling;
}

std::vector<std::uint8_t> face_node_table(const ReferenceElement& element) {
  std::vector<std::uint8_t> table;
  for (int face = 0; face <= faces_per_element; ++face) {
    for (int i = 0; i < element.face_node_count(); ++i) {
      table.push_back(face < faces_per_element ? element.face_node(face, i) : i);
    }
  }
  return table;
}

}  // namespace

template <class T>
OperatorData<T>::OperatorData(const Discretisation& space)
    : tile_count_(groups_of(tile_size, space.part.size())),
      interior_tile_count_(space.part.shared_faces.empty() ? tile_count_
                                                           : space.part.interior_count / tile_size),
      slots_(space.part),
      weights_(space),
      face_nodes_(space.device, face_node_table(space.element)) {
  const int elements = tile_count_ * tile_size;
  std::vector<T> numbers(ElementRows::number(elements, 0));
  std::vector<FaceLink> links(ElementRows::link(elements, 0));
#pragma omp parallel for
  for (int index = 0; index < elements; ++index) {
    const ElementCoupling element =
        index < space.part.size() ? couple(space.part.elements[index], space, slots_) : ElementCoupling{};
    const auto set = [&](int row, double value) {
      numbers[ElementRows::number(index, row)] = static_cast<T>(value);
    };
    for (int axis = 0; axis < 3; ++axis) {
      set(ElementRows::edges + axis, element.edges.r[axis]);
      set(ElementRows::edges + 3 + axis, element.edges.s[axis]);
      set(ElementRows::edges + 6 + axis, element.edges.t[axis]);
    }
    set(ElementRows::medium, element.medium.inverse_permittivity);
    set(ElementRows::medium + 1, element.medium.inverse_permeability);
    for (int face = 0; face < faces_per_element; ++face) {
      set(ElementRows::outside_share + face, element.faces[face].outside_share);
      links[ElementRows::link(index, face)] = element.faces[face].link;
    }
  }
  numbers_ = Buffer<T>(space.device, numbers);
  links_ = Buffer<FaceLink>(space.device, links);
  view_ = {space.element.node_count(),
           space.element.face_node_count(),
           numbers_.data(),
           links_.data(),
           face_nodes_.data(),
           weights_.view()};
}

template <class T>
void OperatorData<T>::link_ghosts(Device& device, const std::vector<GhostFace>& faces, int first_slot) {
  if (faces.empty()) return;
  std::vector<GhostLink> ghosts;
  ghosts.reserve(faces.size());
  for (const auto& [face, is_wall] : faces) {
    ghosts.push_back({face.element.value(), face.face, first_slot++, is_wall});
  }
  const Buffer<GhostLink> on_device(device, ghosts);
  for_each(device, std::ssize(ghosts), LinkGhosts<T>{on_device.data(), links_.data(), numbers_.data()});
  device.stream().synchronize();
}

template class OperatorData<float>;
template class OperatorData<double>;

}  // namespace curlew

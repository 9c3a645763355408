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

FaceLink link_to(const Beyond& beyond, const Tiling& tiling, const HaloSlots& slots) {
  switch (beyond.kind) {
    case Beyond::Kind::own_element: return FaceLink::to_element(tiling.slot(beyond.index), beyond.face);
    case Beyond::Kind::other_rank: return FaceLink::to_halo(slots.of_shared(beyond.index));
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
    if (const Boundary* wall = space.media.wall(beyond)) {
      coupling.faces[face] = {FaceLink::to_wall(), wall->flux_share.value()};
    } else {
      coupling.faces[face] = {
          link_to(beyond, space.tiling, slots),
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
    : space_(space), slots_(space.part), face_nodes_(space.device, face_node_table(space.element)) {
  std::vector<WeightView<T>> views;
  for (int level = 0; level < std::ssize(space.part.levels); ++level) {
    if (const WeightView<T>& own = weights_.emplace_back(space, level).view(); own.tiles.size() > 0) {
      views.push_back(own);
    }
  }
  weight_views_ = Buffer<WeightView<T>>(space.device, views);

  const int elements = space.tiling.slot_count();
  std::vector<T> numbers(ElementRows::number(elements, 0));
  std::vector<FaceLink> links(ElementRows::link(elements, 0));
#pragma omp parallel for
  for (int index = 0; index < elements; ++index) {
    const PartElement* const own = space.tiling.element_in(index);
    const ElementCoupling element = own != nullptr ? couple(*own, space, slots_) : ElementCoupling{};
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
}

template <class T>
OperatorView<T> OperatorData<T>::view(int level) const {
  return {space_.element.node_count(),
          space_.element.face_node_count(),
          numbers_.data(),
          links_.data(),
          face_nodes_.data(),
          weights_[level].view()};
}

template <class T>
LevelTiles OperatorData<T>::tiles(int level) const {
  const LevelRun& run = space_.part.levels[level];
  const int begin = space_.tiling.first_slot(level) / tile_size;
  const int end = space_.tiling.first_slot(level + 1) / tile_size;
  const int rim = run.rim == run.end ? end : begin + (run.rim - run.begin) / tile_size;
  return {{begin, rim}, {rim, end}};
}

template <class T>
void OperatorData<T>::link_ghosts(const std::vector<GhostFace>& faces, int first_slot) {
  if (faces.empty()) return;
  Device& device = space_.device;
  std::vector<GhostLink> ghosts;
  ghosts.reserve(faces.size());
  for (const auto& [face, is_wall] : faces) {
    ghosts.push_back({space_.tiling.slot(face.element), face.face, first_slot++, is_wall});
  }
  const Buffer<GhostLink> on_device(device, ghosts);
  for_each(device, std::ssize(ghosts), LinkGhosts<T>{on_device.data(), links_.data(), numbers_.data()});
  device.stream().synchronize();
}

template class OperatorData<float>;
template class OperatorData<double>;

}  // namespace curlew

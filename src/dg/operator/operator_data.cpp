#include "dg/operator/operator_data.hpp"

#include "device/launch.hpp"
#include "physics/field_operations.hpp"
#include "physics/upwind_flux.hpp"

namespace curlew::dg {
namespace {

struct FaceCoupling {
  kernels::FaceLink link = kernels::FaceLink::to_wall();
  double outside_share = 0;
};

struct ElementCoupling {
  Edges<double> edges{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  kernels::Medium<double> medium{1, 1};
  std::array<FaceCoupling, faces_per_element> faces;
};

kernels::FaceLink link_to(const mesh::FaceNeighbour& neighbour, const Tiling& tiling,
                          const HaloSlots& slots) {
  switch (neighbour.kind) {
    case mesh::FaceNeighbour::Kind::own_element:
      return kernels::FaceLink::to_element(tiling.slot(neighbour.index), neighbour.face);
    case mesh::FaceNeighbour::Kind::other_rank:
      return kernels::FaceLink::to_halo(slots.of_shared(neighbour.index));
    case mesh::FaceNeighbour::Kind::wrapped:
      return kernels::FaceLink::to_halo(slots.of_wrapped(neighbour.index));
    case mesh::FaceNeighbour::Kind::nothing: break;
  }
  return kernels::FaceLink::to_wall();
}

ElementCoupling couple(const mesh::PartElement& element, const Discretisation& space,
                       const HaloSlots& slots) {
  const Material& inside = space.media.material(element.regions);
  ElementCoupling coupling{space.scales.edges(element.corners),
                           {1 / inside.permittivity.mean(), 1 / inside.permeability.mean()},
                           {}};
  for (int face = 0; face < faces_per_element; ++face) {
    const mesh::FaceNeighbour& neighbour = element.faces[face];
    if (const Boundary* wall = space.media.wall(neighbour)) {
      coupling.faces[face] = {kernels::FaceLink::to_wall(), wall->flux_share.value()};
    } else {
      coupling.faces[face] = {
          link_to(neighbour, space.tiling, slots),
          kernels::outside_share(inside.impedance(), space.media.material(neighbour.regions).impedance())};
    }
  }
  return coupling;
}

std::vector<std::uint8_t> face_node_table(const element::ReferenceElement& element) {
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
  std::vector<kernels::WeightView<T>> views;
  for (int level = 0; level < std::ssize(space.part.levels); ++level) {
    if (const kernels::WeightView<T>& own = weights_.emplace_back(space, level).view();
        own.tiles.size() > 0) {
      views.push_back(own);
    }
  }
  weight_views_ = device::Buffer<kernels::WeightView<T>>(space.device, views);

  const int elements = space.tiling.slot_count();
  std::vector<T> numbers(kernels::ElementRows::number(elements, 0));
  std::vector<kernels::FaceLink> links(kernels::ElementRows::link(elements, 0));
#pragma omp parallel for
  for (int index = 0; index < elements; ++index) {
    const mesh::PartElement* const own = space.tiling.element_in(index);
    const ElementCoupling element = own != nullptr ? couple(*own, space, slots_) : ElementCoupling{};
    const auto set = [&](int row, double value) {
      numbers[kernels::ElementRows::number(index, row)] = static_cast<T>(value);
    };
    for (int axis = 0; axis < 3; ++axis) {
      set(kernels::ElementRows::edges + axis, element.edges.r[axis]);
      set(kernels::ElementRows::edges + 3 + axis, element.edges.s[axis]);
      set(kernels::ElementRows::edges + 6 + axis, element.edges.t[axis]);
    }
    set(kernels::ElementRows::medium, element.medium.inverse_permittivity);
    set(kernels::ElementRows::medium + 1, element.medium.inverse_permeability);
    for (int face = 0; face < faces_per_element; ++face) {
      set(kernels::ElementRows::outside_share + face, element.faces[face].outside_share);
      links[kernels::ElementRows::link(index, face)] = element.faces[face].link;
    }
  }
  numbers_ = device::Buffer<T>(space.device, numbers);
  links_ = device::Buffer<kernels::FaceLink>(space.device, links);
}

template <class T>
kernels::OperatorView<T> OperatorData<T>::view(int level) const {
  return {space_.element.node_count(),
          space_.element.face_node_count(),
          numbers_.data(),
          links_.data(),
          face_nodes_.data(),
          weights_[level].view()};
}

template <class T>
LevelTiles OperatorData<T>::tiles(int level) const {
  const mesh::LevelRun& run = space_.part.levels[level];
  const int begin = space_.tiling.first_slot(level) / kernels::tile_size;
  const int end = space_.tiling.first_slot(level + 1) / kernels::tile_size;
  const int partition_boundary = run.partition_boundary == run.end
                                     ? end
                                     : begin + (run.partition_boundary - run.begin) / kernels::tile_size;
  return {{begin, partition_boundary}, {partition_boundary, end}};
}

template <class T>
void OperatorData<T>::link_ghosts(const std::vector<GhostFace>& faces, int first_slot) {
  if (faces.empty()) return;
  device::Device& device = space_.device;
  std::vector<kernels::GhostLink> ghosts;
  ghosts.reserve(faces.size());
  for (const auto& [face, is_wall] : faces) {
    ghosts.push_back({space_.tiling.slot(face.element), face.face, first_slot++, is_wall});
  }
  const device::Buffer<kernels::GhostLink> on_device(device, ghosts);
  for_each(device, std::ssize(ghosts),
           kernels::LinkGhosts<T>{on_device.data(), links_.data(), numbers_.data()});
  device.stream().synchronize();
}

template class OperatorData<float>;
template class OperatorData<double>;

}  // namespace curlew::dg

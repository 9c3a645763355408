#include "maxwell/operator_data.hpp"

#include "core/arithmetic.hpp"
#include "physics/upwind_flux.hpp"

namespace curlew {
namespace {

struct FaceCoupling {
  FaceLink link = FaceLink::to_wall();
  double outside_share = 0;
};

struct ElementCoupling {
  Edges<double> edges{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  Material material;
  std::array<FaceCoupling, faces_per_element> faces;
};

double outside_share_of(BoundaryType type) {
  switch (type) {
    case BoundaryType::pec: return WallShare::pec;
    case BoundaryType::pmc: return WallShare::pmc;
    case BoundaryType::absorbing: return WallShare::absorbing;
  }
  return WallShare::pec;
}

FaceCoupling couple(const Beyond& beyond, const Material& inside, const Media& media) {
  const std::optional<BoundaryType> boundary = media.boundary(beyond.surfaces);
  if (boundary || beyond.kind == Beyond::Kind::nothing) {
    return {FaceLink::to_wall(), outside_share_of(boundary.value_or(Media::default_boundary))};
  }
  return {beyond.kind == Beyond::Kind::own_element ? FaceLink::to_element(beyond.index, beyond.face)
                                                   : FaceLink::to_halo(halo_slot_of(beyond.index)),
          outside_share(inside.impedance(), media.material(beyond.regions).impedance())};
}

ElementCoupling couple(const PartElement& element, const Discretisation& space) {
  ElementCoupling coupling{space.scales.edges(element.corners), space.media.material(element.regions), {}};
  for (int face = 0; face < faces_per_element; ++face) {
    coupling.faces[face] = couple(element.faces[face], coupling.material, space.media);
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
      face_nodes_(space.device, face_node_table(space.element)) {
  const int elements = tile_count_ * tile_size;
  std::vector<T> numbers(ElementRows::number(elements, 0));
  std::vector<FaceLink> links(ElementRows::link(elements, 0));
#pragma omp parallel for
  for (int index = 0; index < elements; ++index) {
    const ElementCoupling element =
        index < space.part.size() ? couple(space.part.elements[index], space) : ElementCoupling{};
    const auto set = [&](int row, double value) {
      numbers[ElementRows::number(index, row)] = static_cast<T>(value);
    };
    for (int axis = 0; axis < 3; ++axis) {
      set(ElementRows::edges + axis, element.edges.r[axis]);
      set(ElementRows::edges + 3 + axis, element.edges.s[axis]);
      set(ElementRows::edges + 6 + axis, element.edges.t[axis]);
    }
    set(ElementRows::medium, 1 / element.material.permittivity);
    set(ElementRows::medium + 1, 1 / element.material.permeability);
    for (int face = 0; face < faces_per_element; ++face) {
      set(ElementRows::outside_share + face, element.faces[face].outside_share);
      links[ElementRows::link(index, face)] = element.faces[face].link;
    }
  }
  numbers_ = Buffer<T>(space.device, numbers);
  links_ = Buffer<FaceLink>(space.device, links);
  view_ = {space.element.node_count(), space.element.face_node_count(), numbers_.data(), links_.data(),
           face_nodes_.data()};
}

template class OperatorData<float>;
template class OperatorData<double>;

}  // namespace curlew

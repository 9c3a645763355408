#include "dg/operator/operator_data.hpp"

#include "device/launch.hpp"
#include "dg/space/piola_map.hpp"
#include "physics/field_operations.hpp"
#include "physics/upwind_flux.hpp"

namespace curlew::dg {
namespace {

struct ElementCoupling {
  Edges<double> edges{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  kernels::Medium<double> medium{1, 1};
  std::array<double, faces_per_element> outside_shares{};
};

kernels::FaceLink link_to(const mesh::FaceNeighbour& neighbour, int column, const Discretisation& space,
                          const HaloSlots& slots) {
  if (space.media.wall(neighbour) != nullptr) return kernels::FaceLink::to_wall();
  switch (neighbour.kind) {
    case mesh::FaceNeighbour::Kind::own_element:
      return kernels::FaceLink::to_element(space.batch().slot(space.tiling.slot(neighbour.index), column),
                                           neighbour.face);
    case mesh::FaceNeighbour::Kind::other_rank:
      return kernels::FaceLink::to_halo(slots.of_shared(neighbour.index, column));
    case mesh::FaceNeighbour::Kind::wrapped:
      return kernels::FaceLink::to_halo(slots.of_wrapped(neighbour.index, column));
    case mesh::FaceNeighbour::Kind::nothing: break;
  }
  return kernels::FaceLink::to_wall();
}

ElementCoupling couple(const mesh::PartElement& element, const Discretisation& space) {
  const Material& material = space.media.material(element.regions);
  ElementCoupling coupling{space.scales.edges(element.corners),
                           {1 / material.permittivity.mean(), 1 / material.permeability.mean()},
                           {}};
  for (int face = 0; face < faces_per_element; ++face) {
    const mesh::FaceNeighbour& neighbour = element.faces[face];
    if (const Boundary* wall = space.media.wall(neighbour)) {
      coupling.outside_shares[face] = wall->flux_share.value();
    } else {
      coupling.outside_shares[face] =
          kernels::outside_share(space.media.impedance(element), space.media.impedance(neighbour));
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

/// A level's general tiles run from its first curved, anisotropic or corrected element to its last; a plain
/// element among them has a weight of 1. The view is that of one column.
template <class T>
kernels::WeightView<T> plan_weights(const Discretisation& space, const mesh::LevelRun& run) {
  kernels::WeightView<T> view{.points = element::quadrature_points(space.scheme.order)};
  for (int index = run.begin; index < run.end; ++index) {
    const mesh::PartElement& element = space.part.elements[index];
    const bool is_isotropic =
        space.media.material(element.regions).is_isotropic() && element.factors.are_one();
    if (is_isotropic && !space.part.shape(element).is_curved()) continue;
    const int tile = space.tiling.slot(index) / kernels::tile_size;
    view.tiles = view.tiles.spanning({tile, tile + 1});
    if (space.part.shape(element).is_curved()) view.curved = view.curved.spanning({tile, tile + 1});
    view.has_two = view.has_two || !is_isotropic;
  }
  return view;
}

template <class T>
void store_symmetric(T* first, const Tensor& weight) {
  kernels::store_vector(first, kernels::tile_size, convert<T>(weight.x));
  kernels::store_vector(first + 3 * kernels::tile_size, kernels::tile_size,
                        convert<T>(Vec3<double>{weight.y.y, weight.y.z, weight.z.z}));
}

/// `chunk` has the layout of `view`. Idle lanes have no fields, so any weight will do for them.
template <class T>
void fill_weights(const Discretisation& space, const kernels::WeightView<T>& view, T* chunk) {
#pragma omp parallel for
  for (int index = view.tiles.begin * kernels::tile_size; index < view.tiles.end * kernels::tile_size;
       ++index) {
    const mesh::PartElement* const own = space.tiling.element_in(index);
    const mesh::PartElement& element =
        own != nullptr ? *own : *space.tiling.element_in(view.tiles.begin * kernels::tile_size);
    const Material& material = space.media.material(element.regions);
    const Tensor for_e = material.permittivity.mean() * inverse(space.media.permittivity(element));
    const Tensor for_h = material.permeability.mean() * inverse(space.media.permeability(element));
    for (int point = 0; point < view.points; ++point) {
      const PiolaMap piola{space.part.shape(element).deformation(space.element.quadrature().points[point])};
      T* const first = chunk + view.offset(index, point);
      store_symmetric(first, piola.weight(for_e));
      if (view.has_two) {
        store_symmetric(first + view.matrix_entries * kernels::tile_size, piola.weight(for_h));
      }
    }
  }
}

template <class T>
device::Buffer<T> upload_weights(const Discretisation& space, const kernels::WeightView<T>& view) {
  device::Buffer<T> values(space.device, view.offset(view.tiles.end * kernels::tile_size, 0));
  constexpr int chunk_tiles = 1024;  // so that the host never holds them all
  std::vector<T> chunk;
  kernels::WeightView<T> part = view;
  for (int tile = view.tiles.begin; tile < view.tiles.end; tile += chunk_tiles) {
    part.tiles = {tile, std::min(tile + chunk_tiles, view.tiles.end)};
    chunk.resize(part.offset(part.tiles.end * kernels::tile_size, 0));
    fill_weights(space, part, chunk.data());
    space.device.stream().copy(values.data() + view.offset(tile * kernels::tile_size, 0), chunk.data(),
                               chunk.size() * sizeof(T));
    space.device.stream().synchronize();
  }
  return values;
}

}  // namespace

template <class T>
OperatorData<T>::OperatorData(const Discretisation& space)
    : space_(space),
      slots_(space.part, space.scheme.columns),
      face_nodes_(space.device, face_node_table(space.element)) {
  std::vector<kernels::WeightView<T>> views;
  for (const mesh::LevelRun& run : space.part.levels) {
    kernels::WeightView<T>& own = weights_.emplace_back(plan_weights<T>(space, run));
    own.values = weight_values_.emplace_back(upload_weights(space, own)).data();
    own.batch = space.batch();
    own.tiles = space.batch().tiles(own.tiles);
    own.curved = space.batch().tiles(own.curved);
    if (own.tiles.size() > 0) views.push_back(own);
  }
  weight_views_ = device::Buffer<kernels::WeightView<T>>(space.device, views);

  const int elements = space.tiling.slot_count();
  std::vector<T> numbers(kernels::ElementRows::number(elements, 0));
  std::vector<kernels::FaceLink> links(kernels::ElementRows::link(elements * space.scheme.columns, 0));
#pragma omp parallel for
  for (int index = 0; index < elements; ++index) {
    const mesh::PartElement* const own = space.tiling.element_in(index);
    const ElementCoupling element = own != nullptr ? couple(*own, space) : ElementCoupling{};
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
      set(kernels::ElementRows::outside_share + face, element.outside_shares[face]);
      for (int column = 0; column < space.scheme.columns; ++column) {
        links[kernels::ElementRows::link(space.batch().slot(index, column), face)] =
            own != nullptr ? link_to(own->faces[face], column, space, slots_) : kernels::FaceLink::to_wall();
      }
    }
  }
  numbers_ = device::Buffer<T>(space.device, numbers);
  links_ = device::Buffer<kernels::FaceLink>(space.device, links);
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
  ghosts.reserve(faces.size() * space_.scheme.columns);
  for (int column = 0; column < space_.scheme.columns; ++column) {
    for (const auto& [face, is_wall] : faces) {
      ghosts.push_back({space_.batch().slot(space_.tiling.slot(face.element), column), face.face,
                        first_slot++, is_wall && column == 0});
    }
  }
  const device::Buffer<kernels::GhostLink> on_device(device, ghosts);
  for_each(device, std::ssize(ghosts),
           kernels::LinkGhosts<T>{on_device.data(), links_.data(), numbers_.data(), space_.batch()});
  device.stream().synchronize();
}

template class OperatorData<float>;
template class OperatorData<double>;

}  // namespace curlew::dg

#include "particles/push/particle_mesh.hpp"

#include "element/lattice.hpp"
#include "particles/fields/shape_series.hpp"
#include "particles/push/migration.hpp"

namespace curlew::particles {
namespace {

Passing passing_of(const mesh::FaceNeighbour& face, const dg::Media& media) {
  if (const dg::Boundary* wall = media.wall(face)) {
    return wall->reflects_particles ? Passing::reflected : Passing::absorbed;
  }
  if (face.kind == mesh::FaceNeighbour::Kind::own_element) return Passing::into_element;
  return face.kind == mesh::FaceNeighbour::Kind::wrapped ? Passing::periodic : Passing::to_other_rank;
}

}  // namespace

template <class T>
ParticleMesh<T>::ParticleMesh(const dg::Discretisation& space) {
  const mesh::MeshPart& part = space.part;
  const element::Lattice& lattice = element::Lattice::of_order(part.outline.geometry_order);
  const Matrix matrix = element::bernstein_from(part.outline.geometry_order, lattice.points());
  std::vector<ParticleElement<T>> own;
  own.reserve(part.elements.size());
  std::vector<kernels::FourVectors<double>> series;
  for (const mesh::PartElement& element : part.elements) {
    const element::Shape shape = part.shape(element);
    const Tensor edges = edge_matrix(element.corners);
    ParticleElement<T>& next = own.emplace_back(ParticleElement<T>{
        .gradients = convert<T>(inverse(edges)),
        .curved = shape.is_curved() ? static_cast<std::int32_t>(series.size() / lattice.points().size()) : -1,
        .material = space.media.material_number(element.regions),
        .origin = element.corners[0],
        .edges = edges});
    if (shape.is_curved()) append_series(shape, lattice, matrix, series);
    for (int face = 0; face < faces_per_element; ++face) {
      const mesh::FaceNeighbour& neighbour = element.faces[face];
      next.passings[face] = passing_of(neighbour, space.media);
      next.neighbours[face] = neighbour.kind == mesh::FaceNeighbour::Kind::own_element
                                  ? faces_per_element * neighbour.index + neighbour.face
                                  : neighbour.index;
    }
  }
  elements = device::Buffer<ParticleElement<T>>(space.device, own);
  shapes = device::Buffer<kernels::FourVectors<T>>(space.device, converted<T>(series));

  std::vector<PeriodicMap> wrapped(part.wrapped_faces.size());
  std::transform(part.wrapped_faces.begin(), part.wrapped_faces.end(), wrapped.begin(), periodic_map_of);
  periodic_maps = device::Buffer<PeriodicMap>(space.device, wrapped);

  std::vector<Mat3<T>> relative;
  bool are_isotropic = true;
  for (const dg::MaterialSettings& settings : space.media.materials()) {
    const dg::RelativeConstant& permeability = settings.material.permeability;
    relative.push_back(convert<T>(1 / permeability.mean() * permeability.tensor()));
    are_isotropic = are_isotropic && permeability.is_scalar();
  }
  if (!are_isotropic) permeabilities = device::Buffer<Mat3<T>>(space.device, relative);
}

template struct ParticleMesh<float>;
template struct ParticleMesh<double>;

}  // namespace curlew::particles

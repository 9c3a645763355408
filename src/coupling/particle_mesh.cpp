#include "coupling/particle_mesh.hpp"

#include "coupling/migration.hpp"
#include "element/bernstein.hpp"
#include "particles/shape_series.hpp"

namespace curlew {
namespace {

Passing passing_of(const Beyond& face, const Media& media) {
  if (const Boundary* wall = media.wall(face)) {
    return wall->reflects_particles ? Passing::reflected : Passing::absorbed;
  }
  if (face.kind == Beyond::Kind::own_element) return Passing::into_element;
  return face.kind == Beyond::Kind::wrapped ? Passing::periodic : Passing::to_other_rank;
}

}  // namespace

template <class T>
ParticleMesh<T>::ParticleMesh(const Discretisation& space) {
  const MeshPart& part = space.part;
  const Lattice& lattice = Lattice::of_order(part.outline.geometry_order);
  const Matrix matrix = bernstein_from(part.outline.geometry_order, lattice.points());
  std::vector<ParticleElement<T>> own;
  own.reserve(part.elements.size());
  std::vector<FourVectors<double>> series;
  for (const PartElement& element : part.elements) {
    const Shape shape = part.shape(element);
    const Tensor edges = edge_matrix(element.corners);
    ParticleElement<T>& next = own.emplace_back(ParticleElement<T>{
        .gradients = convert<T>(inverse(edges)),
        .curved = shape.is_curved() ? static_cast<std::int32_t>(series.size() / lattice.points().size()) : -1,
        .material = space.media.material_number(element.regions),
        .origin = element.corners[0],
        .edges = edges});
    if (shape.is_curved()) append_series(shape, lattice, matrix, series);
    for (int face = 0; face < faces_per_element; ++face) {
      const Beyond& beyond = element.faces[face];
      next.passings[face] = passing_of(beyond, space.media);
      next.beyond[face] = beyond.kind == Beyond::Kind::own_element
                              ? faces_per_element * beyond.index + beyond.face
                              : beyond.index;
    }
  }
  elements = Buffer<ParticleElement<T>>(space.device, own);
  shapes = Buffer<FourVectors<T>>(space.device, converted<T>(series));

  std::vector<PeriodicMap> wrapped(part.wrapped_faces.size());
  std::transform(part.wrapped_faces.begin(), part.wrapped_faces.end(), wrapped.begin(), periodic_map_of);
  periodic_maps = Buffer<PeriodicMap>(space.device, wrapped);

  std::vector<Mat3<T>> relative;
  bool are_isotropic = true;
  for (const MaterialSettings& settings : space.media.materials()) {
    const RelativeConstant& permeability = settings.material.permeability;
    relative.push_back(convert<T>(1 / permeability.mean() * permeability.tensor()));
    are_isotropic = are_isotropic && permeability.is_scalar();
  }
  if (!are_isotropic) permeabilities = Buffer<Mat3<T>>(space.device, relative);
}

template struct ParticleMesh<float>;
template struct ParticleMesh<double>;

}  // namespace curlew

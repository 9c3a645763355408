#include "em/ports/sheet_nodes.hpp"

#include "dg/space/piola_map.hpp"

namespace curlew::em {
namespace {

Tensor outer(const Point& a, const Point& b) { return {a.x * b, a.y * b, a.z * b}; }
Tensor operator+(const Tensor& a, const Tensor& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }

/// The tensor that maps a sheet's conductance from a curved face to the affine one. It has no normal part.
Tensor affine_conductance(const Tensor& deformation, const std::array<Point, 2>& tangents) {
  const auto& [a, b] = tangents;
  const auto [aa, ab, bb] = dg::PiolaMap{deformation}.face_metric(a, b);
  return bb * outer(a, a) + aa * outer(b, b) + -ab * (outer(a, b) + outer(b, a));
}

}  // namespace

template <class T>
void SheetNodes<T>::add(const mesh::LocalFace& face, double conductance, const dg::Discretisation& space) {
  std::vector<mesh::LocalFace> sides{face};
  if (space.part.neighbour(face).kind != mesh::FaceNeighbour::Kind::nothing) {
    sides.push_back(space.part.other_side(face));
  }
  const mesh::Triangle affine = space.part.triangle(face);
  const Tensor across = outer(affine.normal(), affine.normal());
  const Tensor along = Tensor::identity() + -1.0 * across;
  const double area = affine.area() / std::pow(space.scales.metres(), 2);

  const int count = space.element.face_node_count();
  for (int i = 0; i < count; ++i) {
    PortNode<T> node{.sides = {{}, {.ghost = -1}}, .normal = convert<T>(affine.normal())};
    const Barycentric& at = space.element.nodes()[space.element.face_node(face.face, i)];
    Tensor admittance =
        conductance *
        affine_conductance(space.part.shape(space.part[face.element]).deformation(at), affine.tangents());
    for (int side = 0; side < std::ssize(sides); ++side) {
      const double own = 1 / space.media.impedance(space.part[sides[side].element]);
      node.sides[side] = {space.tiling.slot(sides[side].element),
                          space.element.face_node(sides[side].face, i),
                          (static_cast<int>(faces.size()) + side) * count + i, static_cast<T>(own)};
      admittance = admittance + own * along;
    }
    const Tensor response = along * inverse(admittance + across);
    node.response = convert<T>(response);
    nodes.push_back(node);
    weights.push_back(area * response);
  }
  for (const mesh::LocalFace& side : sides) faces.push_back({side, true});
}

template struct SheetNodes<float>;
template struct SheetNodes<double>;

}  // namespace curlew::em

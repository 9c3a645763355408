#include "simulation/accuracy/geometry_error.hpp"

#include <numbers>

#include "mesh/topology/triangle.hpp"

namespace curlew::simulation {
namespace {

/// The mean distance of a curved face from a sphere. The constants are those of spherical cavities.
double departure_of(const element::Shape& shape, int face) {
  double turn = 0, width = 0;
  for (int i = 0; i < 3; ++i) {
    const int from = corner_of_face(face, i), to = corner_of_face(face, (i + 1) % 3);
    Barycentric middle{};
    middle[from] = middle[to] = 0.5;
    const Point chord = shape.corners()[to] - shape.corners()[from];
    turn += 8 * norm(cross(shape.position(middle) - shape.corners()[from], chord)) / dot(chord, chord) / 3;
    width += norm(chord) / 3;
  }
  return width * (shape.order() == 2   ? 0.018 * std::pow(turn, 3)
                  : shape.order() == 3 ? 0.004 * std::pow(turn, 3)
                                       : 3e-4 * std::pow(turn, 5));
}

/// One edge of a face, seen from the face's element.
struct Hinge {
  std::array<std::int32_t, 3> key;  ///< its vertices, and the element's regions
  int element;
  Point normal;
  double area, height;
};

void add_facets(std::vector<Hinge> hinges, std::map<int, double>& volumes) {
  std::ranges::stable_sort(hinges, {}, &Hinge::key);
  for (auto first = hinges.begin(); first != hinges.end();) {
    const auto end =
        std::find_if(first, hinges.end(), [&](const Hinge& each) { return each.key != first->key; });
    for (auto own = first; own != end; ++own) {
      // A sheet has two faces on either side, so each face takes the one that is most nearly in line.
      double turn = INFINITY;
      for (auto other = first; other != end; ++other) {
        if (other != own) turn = std::min(turn, norm(own->normal - other->normal));
      }
      constexpr double round_off = 1e-4, sharp = 50 * std::numbers::pi / 180;
      if (turn > round_off && turn < sharp) volumes[own->element] += own->area * own->height * turn / 16;
    }
    first = end;
  }
}

}  // namespace

std::vector<Displacement> find_displacements(
    const mesh::Mesh& mesh, bool has_facets,
    const std::function<bool(const mesh::Tetrahedron&, int face)>& matters) {
  std::map<int, double> volumes;
  std::vector<Hinge> hinges;
  for (int index = 0; index < mesh.size(); ++index) {
    const mesh::Tetrahedron& element = mesh.tetrahedra[index];
    const element::Shape shape = mesh.shape(element);
    for (int face = 0; face < faces_per_element; ++face) {
      if (!matters(element, face)) continue;
      const mesh::Triangle flat = mesh::Triangle::of_face(shape.corners(), face);
      const double area = flat.area() / (element.neighbours[face].exists() ? 2 : 1);
      if (shape.is_curved()) volumes[index] += area * departure_of(shape, face);
      for (int i = 0; has_facets && i < 3; ++i) {
        const auto [from, to] = std::minmax(element.vertices[corner_of_face(face, i)],
                                            element.vertices[corner_of_face(face, (i + 1) % 3)]);
        hinges.push_back({{from, to, element.regions.value()},
                          index,
                          flat.normal(),
                          area,
                          2 * flat.area() / norm(mesh.vertices[to] - mesh.vertices[from])});
      }
    }
  }
  add_facets(std::move(hinges), volumes);
  std::vector<Displacement> all;
  all.reserve(volumes.size());
  for (const auto& [index, volume] : volumes) {
    all.push_back({index, static_cast<float>(volume / volume_of(mesh.corners(mesh.tetrahedra[index])))});
  }
  return all;
}

}  // namespace curlew::simulation

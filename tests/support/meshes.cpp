#include "support/meshes.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "mesh/load_mesh.hpp"
#include "mesh/mesh_builder.hpp"

namespace curlew::test {

Mesh TestBox::operator()() const {
  Log log;
  const Mesh plain = load_mesh({Box{bounds, cells}, {}}, log);
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> shift(-jitter, jitter);
  std::vector<int> order(plain.vertices.size());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);

  MeshBuilder builder("a test box", 1);
  builder.surfaces() = plain.outline.surfaces;
  for (const int vertex : order) {
    Point position = plain.vertices[vertex];
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_on_wall = position[axis] == bounds.min[axis] || position[axis] == bounds.max[axis];
      if (!is_on_wall) position[axis] += shift(random) * (bounds.max[axis] - bounds.min[axis]) / cells[axis];
    }
    builder.add_node(vertex, position);
  }
  for (const Tetrahedron& element : plain.tetrahedra) {
    std::array<std::int32_t, 4> v = element.vertices;
    for (std::int32_t& vertex : v) vertex = builder.find_node(vertex).value();
    builder.add_tetrahedron(element.tag, v,
                            builder.regions().set_of({region(centroid_of(plain.corners(element)))}));
    for (int face = 0; face < faces_per_element; ++face) {
      builder.add_triangle({v[(face + 1) % 4], v[(face + 2) % 4], v[(face + 3) % 4]}, element.surfaces[face]);
    }
  }
  return std::move(builder).finish(log);
}

double volume_of(const Mesh& mesh) {
  double volume = 0;
  for (const Tetrahedron& element : mesh.tetrahedra) volume += curlew::volume_of(mesh.corners(element));
  return volume;
}

std::int64_t outer_face_count(const Mesh& mesh) {
  std::int64_t count = 0;
  for (const FaceCounts& faces : mesh.outline.faces_in_set) count += faces.outer;
  return count;
}

}  // namespace curlew::test

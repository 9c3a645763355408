#include "support/meshes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "core/constants.hpp"
#include "mesh/read/load_mesh.hpp"
#include "mesh/topology/bend.hpp"
#include "mesh/topology/mesh_builder.hpp"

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
      const auto is_on_sheet = [&](int k) {
        return plain.corners(element)[corner_of_face(face, k)].x == sheet_at_x;
      };
      const GroupSet surfaces = is_on_sheet(0) && is_on_sheet(1) && is_on_sheet(2)
                                    ? builder.surfaces().set_of({7})
                                    : element.surfaces[face];
      builder.add_triangle({v[(face + 1) % 4], v[(face + 2) % 4], v[(face + 3) % 4]}, surfaces);
    }
  }
  return std::move(builder).finish(log);
}

std::function<Mesh()> swirled(const std::function<Mesh()>& straight, double amount) {
  return [=] {
    return bent(straight(), 2, [&](const Point& at) {
      const Point s{std::sin(two_pi * at.x), std::sin(two_pi * at.y), std::sin(two_pi * at.z)};
      const Point c{std::cos(two_pi * at.x), std::cos(two_pi * at.y), std::cos(two_pi * at.z)};
      return at + amount * Point{s.x * c.y, s.y * c.z, s.z * c.x};
    });
  };
}

std::function<Mesh()> graded(const std::function<Mesh()>& even, double power) {
  return [=] {
    return bent(even(), 1, [&](const Point& at) { return Point{std::pow(at.x, power), at.y, at.z}; });
  };
}

Mesh curved_ball(int n, int geometry_order) {
  // The part of a box with x > y > z is one evenly divided tetrahedron, and eight of those make an
  // octahedron.
  Log log;
  const Mesh box = load_mesh({Box{{{0, 0, 0}, {1.0 * n, 1.0 * n, 1.0 * n}}, {n, n, n}}, {}}, log);
  MeshBuilder builder("a test ball", 1.0 / n);
  builder.surfaces().name(1, "wall");
  std::int64_t tag = 0;
  for (int octant = 0; octant < 8; ++octant) {
    const Point sign{1.0 - 2 * (octant & 1), 1.0 - (octant & 2), 1.0 - 2 * (octant >> 2)};
    for (const Tetrahedron& element : box.tetrahedra) {
      const Point centre = centroid_of(box.corners(element));
      if (centre.x < centre.y || centre.y < centre.z) continue;
      std::vector<std::int32_t> vertices;
      std::vector<std::int32_t> on_wall;
      for (const Point& corner : box.corners(element)) {
        const Point at{sign.x * (corner.x - corner.y), sign.y * corner.z, sign.z * (corner.y - corner.z)};
        const NodeTag node = std::llround(dot(at, {1, 1e3, 1e6}));
        builder.add_node(node, at);
        vertices.push_back(builder.find_node(node).value());
        if (corner.x == n) on_wall.push_back(vertices.back());
      }
      builder.add_tetrahedron(ElementTag{++tag}, vertices, {});
      if (on_wall.size() == 3) {
        builder.add_triangle({on_wall[0], on_wall[1], on_wall[2]}, builder.surfaces().set_of({1}));
      }
    }
  }
  return bent(std::move(builder).finish(log), geometry_order, [](const Point& at) {
    const double s = std::abs(at.x) + std::abs(at.y) + std::abs(at.z);
    return s == 0 ? at : (1 - s * s + s * s * s / norm(at)) * at;
  });
}

std::string as_msh(const Mesh& mesh, const std::function<Point(const Point&)>& move) {
  constexpr std::array<std::array<int, 2>, 6> gmsh_edges{{{0, 1}, {1, 2}, {0, 2}, {0, 3}, {2, 3}, {1, 3}}};
  std::vector<Point> nodes = mesh.vertices;
  std::vector<std::string> elements;
  for (const Tetrahedron& element : mesh.tetrahedra) {
    const auto& v = element.vertices;
    std::string line = fmt::format("11 1 {} {} {} {} {}", mesh.outline.regions.members(element.regions).at(0),
                                   v[0] + 1, v[1] + 1, v[2] + 1, v[3] + 1);
    for (const auto& edge : gmsh_edges) {
      Barycentric middle{};
      middle[edge[0]] = middle[edge[1]] = 0.5;
      nodes.push_back(mesh.shape(element).position(middle));
      line += fmt::format(" {}", nodes.size());
    }
    elements.push_back(line);
    for (int face = 0; face < faces_per_element; ++face) {
      for (const int surface : mesh.outline.surfaces.members(element.surfaces[face])) {
        elements.push_back(fmt::format("2 1 {} {} {} {}", surface, v[corner_of_face(face, 0)] + 1,
                                       v[corner_of_face(face, 1)] + 1, v[corner_of_face(face, 2)] + 1));
      }
    }
  }
  std::string text = fmt::format("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n{}\n",
                                 mesh.outline.surfaces.all().size());
  for (const Group& surface : mesh.outline.surfaces.all()) {
    text += fmt::format("2 {} \"{}\"\n", surface.number, surface.name);
  }
  text += fmt::format("$EndPhysicalNames\n$Nodes\n{}\n", nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Point at = move(nodes[i]);
    text += fmt::format("{} {} {} {}\n", i + 1, at.x, at.y, at.z);
  }
  text += fmt::format("$EndNodes\n$Elements\n{}\n", elements.size());
  for (std::size_t i = 0; i < elements.size(); ++i) text += fmt::format("{} {}\n", i + 1, elements[i]);
  return text + "$EndElements\n";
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

#include "tally/scoring/walk_mesh.hpp"

#include "mesh/partition/curve_order.hpp"
#include "mesh/topology/affine_pieces.hpp"

namespace curlew::tally {
namespace {

void add_trees(const mesh::Mesh& mesh, WalkMesh& walk) {
  std::vector<bool> is_on_the_boundary(mesh.vertices.size());
  for (const mesh::Tetrahedron& element : mesh.tetrahedra) {
    for (int i = 0; i < 3 * faces_per_element; ++i) {
      if (!element.neighbours[i / 3].exists()) {
        is_on_the_boundary[element.vertices[corner_of_face(i / 3, i % 3)]] = true;
      }
    }
  }
  std::vector<Bounds> all;
  std::vector<Bounds> outer;
  std::vector<int> outer_tets;
  for (const mesh::Tetrahedron& element : mesh.tetrahedra) {
    Bounds box;
    bool is_outer = false;
    for (const std::int32_t vertex : element.vertices) {
      box.include(walk.vertices[vertex].position);
      is_outer = is_outer || is_on_the_boundary[vertex];
    }
    all.push_back(box.widened(walk.margin));
    if (!is_outer) continue;
    outer.push_back(all.back());
    outer_tets.push_back(static_cast<int>(all.size()) - 1);
  }
  walk.all = BoxTree(all).branches();
  walk.outer = BoxTree(outer).branches();
  for (BoxTree::Branch& branch : walk.outer) branch.box = outer_tets[branch.box];
}

}  // namespace

WalkMesh walk_mesh_of(const mesh::Mesh& mesh) {
  WalkMesh walk{.elements = curve_order(mesh)};
  constexpr std::int64_t most_pieces = 1'500'000;
  constexpr int most_bits = 9;
  while (!mesh.curved_shapes.empty() && walk.tet_bits < most_bits &&
         std::int64_t{mesh.size()} << (walk.tet_bits + 3) <= most_pieces) {
    walk.tet_bits += 3;
  }
  const mesh::Mesh fine = affine_pieces(mesh, walk.elements, 1 << walk.tet_bits / 3);

  for (const Point& vertex : fine.vertices) {
    walk.bounds.include(vertex);
    walk.vertices.push_back({vertex});
  }
  // Meshers leave a plane's nodes off it by up to 1e-13 of the model's size.
  walk.margin =
      1e-12 * walk.bounds.longest_side() +
      32 * std::numeric_limits<double>::epsilon() * std::max(norm(walk.bounds.min), norm(walk.bounds.max));
  walk.bounds = walk.bounds.widened(walk.margin);

  walk.volumes.resize(mesh.size());
  for (const mesh::Tetrahedron& element : fine.tetrahedra) {
    walk.volumes[walk.tets.size() >> walk.tet_bits] += volume_of(fine.corners(element));
    const auto& v = element.vertices;
    walk.tets.push_back({{v[0], v[1], v[2], v[3]}});
    TetLinks& links = walk.links.emplace_back();
    for (int face = 0; face < faces_per_element; ++face) {
      const mesh::GlobalFace beyond = element.neighbours[face];
      links.tets[face] = beyond.exists() ? beyond.element().value() : -1;
      links.vertices[face] = beyond.exists() ? fine[beyond.element()].vertices[beyond.face()] : 0;
    }
  }
  add_trees(fine, walk);
  return walk;
}

}  // namespace curlew::tally

#include "tally/scoring/walk_mesh.hpp"

#include <map>

#include "mesh/partition/curve_order.hpp"
#include "mesh/topology/connectivity.hpp"

namespace curlew::tally {
namespace {

using LatticePoint = std::array<int, 4>;

/// Freudenthal's subdivision, with `cuts` along each edge. Its faces match whatever the corners' order.
std::vector<std::array<LatticePoint, 4>> pieces_of_a_tetrahedron(int cuts) {
  std::vector<std::array<LatticePoint, 4>> pieces;
  for (int cube = 0; cube < cuts * cuts * cuts; ++cube) {
    std::array axes{0, 1, 2};
    do {
      std::array at{cube % cuts, cube / cuts % cuts, cube / cuts / cuts};
      std::array<LatticePoint, 4> piece{};
      bool is_inside = true;
      for (int corner = 0; corner < 4; ++corner) {
        piece[corner] = {cuts - at[0], at[0] - at[1], at[1] - at[2], at[2]};
        is_inside = is_inside && at[0] >= at[1] && at[1] >= at[2];
        if (corner < 3) ++at[axes[corner]];
      }
      if (is_inside) pieces.push_back(piece);
    } while (std::next_permutation(axes.begin(), axes.end()));
  }
  return pieces;
}

/// The elements in the given order, each split into `cuts`³ affine tetrahedra.
mesh::Mesh straight_pieces(const mesh::Mesh& mesh, const std::vector<mesh::GlobalElement>& order, int cuts) {
  mesh::Mesh fine{.outline = mesh.outline};
  std::vector<std::int32_t> corner_numbers(mesh.vertices.size(), -1);
  std::map<std::array<std::pair<std::int32_t, int>, 4>, std::int32_t> other_numbers;
  const auto number_of = [&](const mesh::Tetrahedron& element, const LatticePoint& point) {
    std::array<std::pair<std::int32_t, int>, 4> key{};
    Barycentric weights{};
    int used = 0;
    for (int corner = 0; corner < 4; ++corner) {
      if (point[corner] > 0) key[used++] = {element.vertices[corner], point[corner]};
      weights[corner] = static_cast<double>(point[corner]) / cuts;
    }
    std::int32_t& number =
        used == 1 ? corner_numbers[key[0].first] : other_numbers.emplace(key, -1).first->second;
    if (number < 0) {
      number = static_cast<std::int32_t>(fine.vertices.size());
      fine.vertices.push_back(used == 1 ? mesh.vertices[key[0].first]
                                        : mesh.shape(element).position(weights));
    }
    return number;
  };
  const auto pieces = pieces_of_a_tetrahedron(cuts);
  for (const mesh::GlobalElement index : order) {
    for (const auto& piece : pieces) {
      mesh::Tetrahedron& own = fine.tetrahedra.emplace_back(mesh::Tetrahedron{.tag = mesh[index].tag});
      for (int corner = 0; corner < 4; ++corner) own.vertices[corner] = number_of(mesh[index], piece[corner]);
      std::sort(own.vertices.begin(), own.vertices.end());
    }
  }
  connect(fine, {});
  return fine;
}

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
  const mesh::Mesh fine = straight_pieces(mesh, walk.elements, 1 << walk.tet_bits / 3);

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

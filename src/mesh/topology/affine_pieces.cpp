#include "mesh/topology/affine_pieces.hpp"

#include <map>

#include "mesh/topology/connectivity.hpp"

namespace curlew::mesh {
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

}  // namespace

Mesh affine_pieces(const Mesh& mesh, const std::vector<GlobalElement>& order, int cuts) {
  Mesh fine{.outline = mesh.outline};
  std::vector<std::int32_t> corner_numbers(mesh.vertices.size(), -1);
  std::map<std::array<std::pair<std::int32_t, int>, 4>, std::int32_t> other_numbers;
  const auto number_of = [&](const Tetrahedron& element, const LatticePoint& point) {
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
  for (const GlobalElement index : order) {
    for (const auto& piece : pieces) {
      Tetrahedron& own =
          fine.tetrahedra.emplace_back(Tetrahedron{.tag = mesh[index].tag, .regions = mesh[index].regions});
      for (int corner = 0; corner < 4; ++corner) own.vertices[corner] = number_of(mesh[index], piece[corner]);
      std::sort(own.vertices.begin(), own.vertices.end());
    }
  }
  connect(fine, {});
  return fine;
}

}  // namespace curlew::mesh

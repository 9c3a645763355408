#include "em/boundaries/narrow_sheets.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "core/disjoint_sets.hpp"
#include "core/text.hpp"
#include "dg/space/sheet_rims.hpp"

namespace curlew::em {
namespace {

struct Piece {
  double area = 0, rim = 0;
  int rim_edges = 0;
  Point place{};

  double elements_across() const { return 2 * area / rim / (rim / rim_edges); }
};

std::vector<Piece> pieces_of(const std::vector<mesh::Triangle>& triangles,
                             const std::set<mesh::EdgeKey>& free_edges) {
  DisjointSets joined(static_cast<int>(triangles.size()));
  std::map<mesh::EdgeKey, int> first_users;
  for (int index = 0; index < std::ssize(triangles); ++index) {
    for (int i = 0; i < 3; ++i) {
      joined.join(index, first_users.try_emplace(triangles[index].edge(i), index).first->second);
    }
  }
  const DisjointSets::Numbering numbering = joined.numbered();
  std::vector<Piece> pieces(numbering.count);
  for (int index = 0; index < std::ssize(triangles); ++index) {
    pieces[numbering.set_of[index]].area += triangles[index].area() / 2;
  }
  for (const mesh::EdgeKey& edge : free_edges) {
    Piece& piece = pieces[numbering.set_of[first_users.at(edge)]];
    piece = {piece.area, piece.rim + norm(edge.end(1) - edge.end(0)), piece.rim_edges + 1, edge.end(0)};
  }
  return pieces;
}

}  // namespace

void point_out_narrow_sheets(const dg::Discretisation& space, bool are_corrected, Log& log) {
  const std::vector<mesh::Triangle> triangles = sheet_triangles(space);
  if (triangles.empty()) return;
  for (const Piece& piece : pieces_of(triangles, free_edges_of(triangles, space))) {
    if (piece.rim_edges == 0 || piece.elements_across() >= (are_corrected ? 0.45 : 1.5)) continue;
    log.warn(fmt::format(
        "the metal sheet at {} m is {}", format_point(piece.place),
        are_corrected
            ? "less than half as wide as its elements are long, so its resonances may come out a few "
              "per cent low. Refine the mesh at its edges, or check with \"curlew converge\"."
            : "only about one element wide, so waves along it come out several per cent too slow. Turn "
              "\"edge_correction\" on, or refine the mesh at its edges."));
    return;
  }
}

}  // namespace curlew::em

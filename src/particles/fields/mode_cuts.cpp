#include "particles/fields/mode_cuts.hpp"

#include <map>

#include "core/constants.hpp"
#include "element/lattice.hpp"

namespace curlew::particles {
namespace {

using Cell = mesh::SavedFields::Cell;

/// The boundary faces in one plane, with the integrals of the squared tangential fields over them.
struct Side {
  HalfSpace kept;
  double area = 0, e_squared = 0, h_squared = 0;  // H is scaled by Z0
};

struct CellFace {
  const Cell* cell;
  int face;
};

/// Saved cells share no points, so faces are matched by their corners' coordinates.
std::vector<CellFace> outer_faces(const std::vector<Cell>& cells, double slack) {
  using Key = std::array<std::array<std::int64_t, 3>, 3>;
  std::map<Key, CellFace> unmatched;
  for (const Cell& cell : cells) {
    for (int face = 0; face < faces_per_element; ++face) {
      Key key{};
      for (int i = 0; i < 3; ++i) {
        const Point corner = 1 / slack * cell.nodes.corners()[(face + 1 + i) % 4];
        key[i] = {std::llround(corner.x), std::llround(corner.y), std::llround(corner.z)};
      }
      std::sort(key.begin(), key.end());
      if (unmatched.erase(key) == 0) unmatched[key] = {&cell, face};
    }
  }
  std::vector<CellFace> faces;
  faces.reserve(unmatched.size());
  for (const auto& [key, face] : unmatched) faces.push_back(face);
  return faces;
}

/// Nodal means stand in for the integrals, since only rough sizes matter.
void add_face(const Cell& cell, int face, Side& side) {
  const Corners corners = cell.nodes.corners();
  const double area = norm(edges_of(corners).scaled_gradient(face)) / 2;
  const std::vector<Barycentric>& points = element::Lattice::of_order(cell.nodes.order()).points();
  const auto along = [&](const Point& v) { return std::pow(norm(cross(side.kept.normal, v)), 2); };
  const double share = 2 * area / ((cell.nodes.order() + 1) * (cell.nodes.order() + 2));
  for (std::size_t i = 0; i < cell.fields.size(); ++i) {
    if (std::abs(points[i % points.size()][face]) > 1e-9) continue;
    side.e_squared += share * along(cell.fields[i].E);
    side.h_squared += share * along(si::z0 * cell.fields[i].H);
  }
  side.area += area;
}

std::vector<Side> sides_of(const std::vector<Cell>& cells, double slack) {
  std::map<std::array<std::int64_t, 4>, Side> by_plane;
  for (const auto [cell, face] : outer_faces(cells, slack)) {
    const Corners corners = cell->nodes.corners();
    const Point outward = outward_normal(corners, face);
    const Point normal = -1 / norm(outward) * outward;
    const HalfSpace kept{normal, dot(normal, corners[(face + 1) % 4])};
    Barycentric middle{1.0 / 3, 1.0 / 3, 1.0 / 3, 1.0 / 3};
    middle[face] = 0;
    if (std::abs(kept.height_of(cell->shape().position(middle))) > slack) continue;  // it is curved
    constexpr double fine = 1e4;
    const std::array<std::int64_t, 4> key{std::llround(fine * normal.x), std::llround(fine * normal.y),
                                          std::llround(fine * normal.z),
                                          std::llround(kept.level / (100 * slack))};
    add_face(*cell, face, by_plane.try_emplace(key, Side{kept}).first->second);
  }
  std::vector<Side> sides;
  sides.reserve(by_plane.size());
  for (const auto& [key, side] : by_plane) sides.push_back(side);
  return sides;
}

double mean_e_squared(const std::vector<Cell>& cells) {
  double integral = 0, volume = 0;
  for (const Cell& cell : cells) {
    const double own = volume_of(cell.nodes.corners());
    for (const EH<double>& node : cell.fields) {
      integral += own / static_cast<double>(cell.nodes.nodes().size()) * dot(node.E, node.E);
    }
    volume += own;
  }
  return integral / volume;
}

}  // namespace

FlatSides find_flat_sides(const std::vector<Cell>& cells, std::span<const MirrorPlane> mirrors) {
  Bounds bounds;
  for (const Cell& cell : cells) {
    for (const Point& corner : cell.nodes.corners()) bounds.include(corner);
  }
  const double slack = 1e-6 * bounds.longest_side();
  // A side with a weaker field than this, such as the end of a beam pipe, is not a cut.
  const double noticeable = 0.05 * 0.05 * mean_e_squared(cells);

  const std::vector<Side> all = sides_of(cells, slack);
  double whole_area = 0;
  for (const Side& side : all) whole_area += side.area;

  FlatSides sides;
  for (const Side& side : all) {
    const bool is_cut = side.e_squared > noticeable * side.area && 4 * side.e_squared > side.h_squared;
    // Skip small sides: they are facets of a round wall, not symmetry planes.
    if (!is_cut && side.area < whole_area / 50) continue;
    const auto is_this_plane = [&](const MirrorPlane& mirror) {
      return norm(mirror.kept.normal - side.kept.normal) < 1e-3;
    };
    const auto is_on_its_side = [&](const Cell& cell) {
      const Corners corners = cell.nodes.corners();
      return std::all_of(corners.begin(), corners.end(),
                         [&](const Point& corner) { return side.kept.height_of(corner) > -100 * slack; });
    };
    if (std::none_of(mirrors.begin(), mirrors.end(), is_this_plane) &&
        std::all_of(cells.begin(), cells.end(), is_on_its_side)) {
      (is_cut ? sides.cuts : sides.walls).push_back(side.kept);
    }
  }
  return sides;
}

}  // namespace curlew::particles

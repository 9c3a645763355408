// A segment's way through a tetrahedral mesh, which may be concave or in several pieces.
#pragma once

#include <span>

#include "core/box_tree.hpp"
#include "physics/line_of_sight.hpp"

namespace curlew {

struct alignas(16) MeshVertex {
  Point position;
};

/// What lies beyond each face. Face f is opposite the f-th least of the vertices.
struct alignas(16) TetLinks {
  std::int32_t tets[4];      ///< -1 for nothing
  std::int32_t vertices[4];  ///< the one of that tetrahedron's that is not in the face
};

struct alignas(16) TetVertices {
  std::int32_t at[4];  ///< ascending
};

/// Straight tetrahedra, of which each 2^`tet_bits` in a row make one cell.
struct MeshCells {
  using Face = LineOfSight::Face;
  using Tree = std::span<const BoxTree::Branch>;

  Bounds bounds;
  const MeshVertex* vertices;
  const TetVertices* tets;
  const TetLinks* links;
  Tree all;    ///< finds where a segment starts
  Tree outer;  ///< those that touch the boundary; finds where it comes in
  int tet_bits;

  /// Calls `visit(cell, share)` for each piece of the part that is in the mesh, in order.
  CURLEW_HOST_DEVICE void walk(const Segment& segment, const Stretch& part, auto& visit) const {
    const LineOfSight line(segment);
    double at = part.from;
    for (bool is_start = true; at < part.to; is_start = false) {
      // It is first sought at its start, which is quick, and then along the rest of its way.
      Passage passage = first_in(is_start ? all : outer, segment, line, {at, is_start ? at : part.to});
      if (passage.tet < 0 && !is_start) return;
      if (passage.tet >= 0) at = follow(passage, line, {std::max(at, passage.depths.from), part.to}, visit);
    }
  }

 private:
  /// The line's way through one tetrahedron.
  struct Passage {
    std::int32_t tet;
    Stretch depths;
    Face exit;
    std::int32_t behind;  ///< the vertex that is not in the exit
  };

  /// Returns how far it got before it left the mesh.
  CURLEW_HOST_DEVICE double follow(Passage& passage, const LineOfSight& line, const Stretch& part,
                                   auto& visit) const {
    auto& [tet, depths, exit, behind] = passage;
    double at = part.from;
    for (double depth = depths.to;; depth = exit.depth()) {
      if (const double next = std::min(depth, part.to); next > at) {
        visit(tet >> tet_bits, next - at);
        at = next;
      }
      if (at >= part.to) return at;
      const int face = static_cast<int>(exit.a.vertex < behind) + static_cast<int>(exit.b.vertex < behind) +
                       static_cast<int>(exit.c.vertex < behind);
      const std::int32_t vertex = links[tet].vertices[face];
      tet = links[tet].tets[face];
      if (tet < 0) return at;
      const MeshVertex fourth = vertices[vertex];
      behind = exit.advance(line.see(fourth.position, vertex));
    }
  }

  /// The first that the line is in at some depth of the range, and that it goes on in from there.
  CURLEW_HOST_DEVICE Passage first_in(Tree tree, const Segment& segment, const LineOfSight& line,
                                      Stretch range) const {
    const Point run = segment.end - segment.start;
    const Point inverse{1 / run.x, 1 / run.y, 1 / run.z};
    Passage first{};
    first.tet = -1;
    for (std::size_t next = 0;;) {
      // The lanes of a warp each find a leaf, and then test them together.
      std::int32_t tet = -1;
      while (tet < 0 && next < tree.size()) {
        const BoxTree::Branch branch = tree[next];
        const bool is_met = meets(branch.bounds, segment.start, inverse, range);
        if (is_met && branch.size == 1) tet = branch.box;
        next += is_met ? 1 : branch.size;
      }
      if (tet < 0) return first;
      const Passage passage = passage_through(tet, line);
      const auto [in, out] = passage.depths;
      if (!(in < out && out > range.from && in <= range.to)) continue;
      first = passage;
      if (in <= range.from) return first;
      range.to = in;
    }
  }

  CURLEW_HOST_DEVICE static bool meets(const Bounds& box, const Point& start, const Point& inverse_run,
                                       Stretch range) {
    constexpr double rounding = 1 + 16 * std::numeric_limits<double>::epsilon();
    CURLEW_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double low = (box.min[axis] - start[axis]) * inverse_run[axis];
      const double high = (box.max[axis] - start[axis]) * inverse_run[axis];
      range = {std::max(range.from, std::min(low, high)), std::min(range.to, std::max(low, high))};
    }
    return range.from <= range.to * rounding;
  }

  /// Its depths are empty if the line misses it. A face has the same depth from both sides.
  CURLEW_HOST_DEVICE Passage passage_through(std::int32_t tet, const LineOfSight& line) const {
    const TetVertices own = tets[tet];
    const auto see = [&](std::int32_t vertex) { return line.see(vertices[vertex].position, vertex); };
    LineOfSight::Seen opposite = see(own.at[0]);
    Face corners{see(own.at[1]), see(own.at[2]), see(own.at[3])};
    Passage passage{tet, {Bounds::infinity, -Bounds::infinity}, corners, 0};
    const auto edge_to = [&](const LineOfSight::Seen& p) {
      return Point{p.x - opposite.x, p.y - opposite.y, p.depth - opposite.depth};
    };
    // The exit is told by its winding, since rounding may swap two depths.
    const int hand = dot(edge_to(corners.a), cross(edge_to(corners.b), edge_to(corners.c))) > 0 ? 1 : -1;
    CURLEW_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (const int winding = LineOfSight::winding(corners); winding != 0) {
        const Face face = winding > 0 ? corners : Face{corners.a, corners.c, corners.b};
        const double depth = corners.depth();
        if (winding == (i % 2 == 0 ? hand : -hand)) {
          passage = {tet, {passage.depths.from, depth}, face, opposite.vertex};
        } else {
          passage.depths.from = depth;
        }
      }
      LineOfSight::Seen& next = i == 0 ? corners.a : i == 1 ? corners.b : corners.c;
      const LineOfSight::Seen old = opposite;
      opposite = next;
      next = old;
    }
    return passage;
  }
};

}  // namespace curlew

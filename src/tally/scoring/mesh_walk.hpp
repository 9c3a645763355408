// Traces a segment through a tetrahedral mesh, which may be concave or disconnected.
#pragma once

#include <span>

#include "core/box_tree.hpp"
#include "core/tetrahedron.hpp"
#include "tally/scoring/line_of_sight.hpp"

namespace curlew::tally {

struct alignas(16) MeshVertex {
  Point position;
};

/// A tetrahedron's face neighbours. Face f is opposite the vertex with the f-th smallest index.
struct alignas(16) TetLinks {
  std::int32_t tets[4];      ///< -1 at the boundary
  std::int32_t vertices[4];  ///< the neighbour's vertex that is opposite the face
};

struct alignas(16) TetVertices {
  std::int32_t at[4];  ///< ascending
};

/// A mesh of affine tetrahedra. Each run of 2^`tet_bits` tetrahedra is one tally cell.
struct MeshCells {
  using Face = LineOfSight::Face;
  using Tree = std::span<const BoxTree::Branch>;
  static constexpr bool is_a_grid = false;

  Bounds bounds;
  const MeshVertex* vertices;
  const TetVertices* tets;
  const TetLinks* links;
  Tree all;    ///< a BVH of all tetrahedra, to find where a segment starts
  Tree outer;  ///< a BVH of those that touch the boundary, to find where it enters
  int tet_bits;
  double margin;  ///< a line this near a boundary face lies in it; the boxes allow for that

  /// Calls `visit(cell, share)` for each cell that `part` crosses, in order.
  CURLEW_HOST_DEVICE void walk(const Segment& segment, const Stretch& part, auto& visit) const {
    const LineOfSight line(segment);
    double at = part.from;
    // Try point location first, which is fast, and then search along the rest of the segment.
    for (bool is_at_a_point = true; at < part.to;) {
      Passage passage = first_in(is_at_a_point, segment, line, {at, is_at_a_point ? at : part.to});
      if (passage.tet < 0 && !is_at_a_point) return;
      is_at_a_point = passage.tet >= 0 && passage.behind < 0;
      if (passage.tet >= 0) at = follow(passage, line, {std::max(at, passage.depths.from), part.to}, visit);
    }
  }

 private:
  /// The line's passage through one tetrahedron.
  struct Passage {
    std::int32_t tet;
    Stretch depths;
    Face exit;
    std::int32_t behind;  ///< the vertex opposite the exit; -1 if the line only lies in a face, with no exit
  };

  /// Walks from neighbour to neighbour. Returns the depth at which it stops or leaves the mesh.
  CURLEW_HOST_DEVICE double follow(Passage& passage, const LineOfSight& line, const Stretch& part,
                                   auto& visit) const {
    auto& [tet, depths, exit, behind] = passage;
    double at = part.from;
    for (double depth = depths.to;; depth = exit.depth()) {
      if (const double next = std::min(depth, part.to); next > at) {
        visit(tet >> tet_bits, next - at);
        at = next;
      }
      if (at >= part.to || behind < 0) return at;
      const int face = static_cast<int>(exit.a.vertex < behind) + static_cast<int>(exit.b.vertex < behind) +
                       static_cast<int>(exit.c.vertex < behind);
      const std::int32_t vertex = links[tet].vertices[face];
      tet = links[tet].tets[face];
      if (tet < 0) return at;
      const MeshVertex fourth = vertices[vertex];
      behind = exit.advance(line.see(fourth.position, vertex));
    }
  }

  /// The first tetrahedron that the line is inside within `range`, and continues in from there.
  CURLEW_HOST_DEVICE Passage first_in(bool is_at_a_point, const Segment& segment, const LineOfSight& line,
                                      Stretch range) const {
    const Point run = segment.end - segment.start;
    const Point inverse{1 / run.x, 1 / run.y, 1 / run.z};
    const Tree tree = is_at_a_point ? all : outer;
    Passage first{};
    first.tet = -1;
    for (std::size_t next = 0;;) {
      // Each lane first finds a leaf, so that the warp tests its leaves without divergence.
      std::int32_t tet = -1;
      while (tet < 0 && next < tree.size()) {
        const BoxTree::Branch branch = tree[next];
        const bool is_met = meets(branch.bounds, segment.start, inverse, range);
        if (is_met && branch.size == 1) tet = branch.box;
        next += is_met ? 1 : branch.size;
      }
      if (tet < 0) return first;
      const Stretch in_a_face = is_at_a_point ? Stretch{} : stretch_in_a_face(tet, segment.start, run);
      const Passage passage =
          in_a_face.is_empty() ? passage_through(tet, line) : Passage{tet, in_a_face, {}, -1};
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

  /// The part of a line that lies in a boundary face. It counts, although rounding may put it outside.
  CURLEW_HOST_DEVICE Stretch stretch_in_a_face(std::int32_t tet, const Point& start, const Point& run) const {
    const TetVertices own = tets[tet];
    const Point origin = vertices[own.at[0]].position;
    const Edges<double> edges{vertices[own.at[1]].position - origin, vertices[own.at[2]].position - origin,
                              vertices[own.at[3]].position - origin};
    const double volume = edges.jacobian();
    const double length = norm(run);
    const double size = norm(edges.r) + norm(edges.s) + norm(edges.t);
    Stretch inside{-Bounds::infinity, Bounds::infinity};
    bool is_in_a_face = false;
    for (int face = 0; face < faces_per_element; ++face) {
      const Point gradient = edges.scaled_gradient(face);
      const double scale = std::copysign(1 / norm(gradient), volume);
      const double rise = scale * dot(gradient, run);
      const bool is_parallel = std::abs(rise) * size <= 4 * margin * length;
      const double height = scale * (dot(gradient, start - origin) + (face == 0 ? volume : 0));
      const double here = height + rise * dot(origin - start, run) / (length * length);
      is_in_a_face = is_in_a_face || (is_parallel && std::abs(here) <= 2 * margin);
      // Faces at a grazing angle are moved out by `margin`, or rounding would leave gaps.
      const double room = height + (std::abs(rise) < 1e-3 * length ? margin : 0);
      if (rise > 0) inside.from = std::max(inside.from, -room / rise);
      if (rise < 0) inside.to = std::min(inside.to, -room / rise);
      if (rise == 0 && room < 0) return {};
    }
    return is_in_a_face ? inside : Stretch{};
  }

  /// The depths are empty if the line misses the tetrahedron. A face has the same depth from both sides.
  CURLEW_HOST_DEVICE Passage passage_through(std::int32_t tet, const LineOfSight& line) const {
    const TetVertices own = tets[tet];
    const auto see = [&](std::int32_t vertex) { return line.see(vertices[vertex].position, vertex); };
    LineOfSight::Seen opposite = see(own.at[0]);
    Face corners{see(own.at[1]), see(own.at[2]), see(own.at[3])};
    Passage passage{tet, {Bounds::infinity, -Bounds::infinity}, corners, 0};
    const auto edge_to = [&](const LineOfSight::Seen& p) {
      return Point{p.x - opposite.x, p.y - opposite.y, p.depth - opposite.depth};
    };
    // The exit is identified by its winding, since rounding may swap two depths.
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

}  // namespace curlew::tally

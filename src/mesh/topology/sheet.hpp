#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/bounds.hpp"
#include "core/error.hpp"
#include "mesh/topology/triangle.hpp"

namespace curlew::mesh {

/// An oriented surface of triangles, in one or more connected pieces. The normals point out of a closed
/// piece, and away from the centre of the boundary edges on an open one.
class Sheet {
 public:
  /// A flat sheet has no outside, so its normal follows `if_flat`, or else the first of +x, +y and +z that it
  /// is near. Throws an InputError if the surface is non-manifold or non-orientable.
  Sheet(std::vector<Triangle> triangles, const std::optional<Point>& if_flat, const Origin& origin);

  const std::vector<Triangle>& triangles() const { return triangles_; }
  bool was_flipped(int triangle) const { return was_flipped_[triangle]; }
  bool has_edge(const EdgeKey& edge) const { return edges_.contains(edge); }
  bool is_on_rim(const EdgeKey& edge) const { return edges_.at(edge).size() == 1; }
  const std::vector<EdgeKey>& rim() const { return rim_; }
  int piece_count() const { return static_cast<int>(piece_bounds_.size()); }
  int piece_of(const EdgeKey& edge) const { return piece_of_[edges_.at(edge).front()]; }
  const Bounds& bounds_of_piece(int piece) const { return piece_bounds_[piece]; }
  const Bounds& bounds() const { return bounds_; }
  double area() const;
  bool is_flat() const;

  /// Whether the box around one piece holds another piece.
  bool has_nested_pieces() const;

  /// The winding number: the solid angle that the sheet subtends, over 4π. It is 1 inside a closed sheet.
  double winding_about(const Point& point) const;

 private:
  void flip(int triangle);
  std::vector<int> turn_piece_like(int first, std::vector<bool>& is_turned, const Origin& origin);
  bool faces_inward(const std::vector<int>& piece, const std::optional<Point>& if_flat) const;

  std::vector<Triangle> triangles_;
  std::vector<bool> was_flipped_;
  std::vector<int> piece_of_;
  std::map<EdgeKey, std::vector<int>> edges_;
  std::vector<EdgeKey> rim_;
  std::vector<Bounds> piece_bounds_;
  Bounds bounds_;
};

}  // namespace curlew::mesh

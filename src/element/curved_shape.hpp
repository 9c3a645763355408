#pragma once

#include <optional>
#include <vector>

#include "core/tetrahedron.hpp"

namespace curlew {

/// A tetrahedron whose position is a polynomial of the reference coordinates.
class CurvedShape {
 public:
  static constexpr int highest_geometry_order = 5;

  /// The order of a tetrahedron with so many nodes, if there is one up to the highest.
  static std::optional<int> order_with(int node_count);

  /// `nodes` are the images of evenly spaced points, in the order of `multi_indices`.
  explicit CurvedShape(std::vector<Point> nodes);

  Corners corners() const;
  /// The same shape, whose corner i is this one's corner `old_corners[i]`.
  CurvedShape renumbered(const std::array<int, 4>& old_corners) const;

  /// How far any node is from where the straight element would have it.
  double bulge() const;
  double volume() const;

  /// A point near which the element is turned inside out, or all but so. Nothing if it is proven sound.
  std::optional<Point> find_fold() const;

 private:
  using Piece = std::array<Barycentric, 4>;

  Edges<double> tangents(const Barycentric& at) const;
  /// The Jacobian on part of the element, in Bernstein's basis. It lies between the least and the greatest.
  std::vector<double> jacobian_coefficients(const Piece& piece) const;
  std::optional<Point> find_fold_in(const Piece& piece, double sign, int depth) const;

  int order_;
  std::vector<Point> nodes_;
};

}  // namespace curlew

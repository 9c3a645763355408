#pragma once

#include <optional>
#include <vector>

#include "core/tetrahedron.hpp"

namespace curlew {

/// A tetrahedron whose position is a polynomial of the reference coordinates.
class CurvedShape {
 public:
  /// Up to here, the volume can be found and a fold ruled out.
  static constexpr int highest_geometry_order = 5;

  /// The order of a tetrahedron with so many nodes, if there is one up to the highest.
  static std::optional<int> order_with(int node_count, int highest = highest_geometry_order);

  CurvedShape() = default;

  /// `nodes` are the images of evenly spaced points, in the order of `multi_indices`.
  explicit CurvedShape(std::vector<Point> nodes);

  int order() const { return order_; }
  const std::vector<Point>& nodes() const { return nodes_; }
  Corners corners() const;
  /// The same shape, whose corner i is this one's corner `old_corners[i]`.
  CurvedShape renumbered(const std::array<int, 4>& old_corners) const;

  /// Meshers give every element the extra nodes, and most are off the straight element only by the file's
  /// rounding. Moves those onto it, and tells whether any other is left.
  bool flatten_slight_bulges();

  Point position(const Barycentric& at) const;
  Edges<double> tangents(const Barycentric& at) const;
  double volume() const;

  /// A point near which the element is turned inside out, or all but so. Nothing if it is proven sound.
  std::optional<Point> find_fold() const;

  void visit(auto& archive) { archive(order_, nodes_); }

 private:
  using Piece = std::array<Barycentric, 4>;

  /// The Jacobian on part of the element, in Bernstein's basis. It lies between the least and the greatest.
  std::vector<double> jacobian_coefficients(const Piece& piece) const;
  std::optional<Point> find_fold_in(const Piece& piece, double sign, int depth) const;

  int order_ = 0;
  std::vector<Point> nodes_;
};

}  // namespace curlew

#pragma once

#include <optional>
#include <vector>

#include "core/tetrahedron.hpp"

namespace curlew::element {

/// A tetrahedron whose position is a polynomial of the reference coordinates.
class CurvedShape {
 public:
  /// The highest order for which `volume` and `find_fold` work.
  static constexpr int highest_geometry_order = 5;

  /// The order of a tetrahedron with `node_count` nodes, if there is one up to `highest`.
  static std::optional<int> order_with(int node_count, int highest = highest_geometry_order);

  CurvedShape() = default;

  /// `nodes` are the images of evenly spaced points, in the order of `multi_indices`.
  explicit CurvedShape(std::vector<Point> nodes);

  int order() const { return order_; }
  const std::vector<Point>& nodes() const { return nodes_; }
  Corners corners() const;
  /// The same shape, whose corner i is this one's corner `old_corners[i]`.
  CurvedShape renumbered(const std::array<int, 4>& old_corners) const;

  /// Snaps nodes that are off the affine element only by a file's rounding onto it, since meshers give every
  /// element high-order nodes. Returns whether the element is still curved.
  bool flatten_slight_bulges();

  Point position(const Barycentric& at) const;
  Edges<double> tangents(const Barycentric& at) const;
  double volume() const;

  /// A point near which the Jacobian changes sign or nearly vanishes, or nullopt if it provably does not.
  std::optional<Point> find_fold() const;

  friend void serialize(auto& archive, CurvedShape& own) { archive(own.order_, own.nodes_); }

 private:
  using Piece = std::array<Barycentric, 4>;

  /// The Bernstein coefficients of the Jacobian on part of the element. Their range bounds the Jacobian.
  std::vector<double> jacobian_coefficients(const Piece& piece) const;
  std::optional<Point> find_fold_in(const Piece& piece, double sign, int depth) const;

  int order_ = 0;
  std::vector<Point> nodes_;
};

}  // namespace curlew::element

#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "core/matrix.hpp"
#include "core/tetrahedron.hpp"
#include "element/node_counts.hpp"
#include "element/quadrature.hpp"

namespace curlew {

/// The nodes and operators of one polynomial order on the reference tetrahedron.
class ReferenceElement {
 public:
  explicit ReferenceElement(int order);

  int order() const { return order_; }
  int node_count() const { return nodes_per_element(order_); }
  int face_node_count() const { return nodes_per_face(order_); }
  const std::vector<Barycentric>& nodes() const { return nodes_; }

  /// The element's number for node `i` of a face. Two elements that list a shared face's corners in the
  /// same order have their nodes `i` at the same point.
  int face_node(int face, int i) const { return face_nodes_[face][i]; }

  /// The same, for a face whose corner k is to be taken as corner `corner_order[k]` of its own three.
  int face_node(int face, int i, const std::array<int, 3>& corner_order) const;

  /// Nodal values to their derivative along r, s or t.
  const Matrix& derivative(int direction) const { return derivatives_[direction]; }

  /// A derivative is one order lower. So each of the three is `raise` times a matrix with fewer rows.
  struct FactoredDerivatives {
    std::array<Matrix, 3> at_lower_nodes;
    Matrix raise;
  };
  FactoredDerivatives factored_derivatives() const;

  /// Values on the faces (column `face * face_node_count() + i`) to the polynomial with the same moments.
  /// Each face's values must first be divided by the height of the element above it.
  const Matrix& lift() const { return lift_; }

  /// The upper triangle U for which |U q|² is the mean of q² over the element.
  const Matrix& mass_factor() const { return mass_factor_; }

  /// Their sum with a polynomial's nodal values is its mean.
  const std::vector<double>& mean_weights() const { return mean_weights_; }

  /// Nodal values to the values at `points`, one row each.
  Matrix interpolation_to(std::span<const Barycentric> points) const;
  /// Its inverse, for as many points as there are nodes.
  Matrix interpolation_from(std::span<const Barycentric> points) const;
  /// The nodal values of the polynomial whose product with any other has that other's value at the point as
  /// its mean.
  std::vector<double> delta_at(const Barycentric& point) const;

  const Quadrature& quadrature() const { return quadrature_; }
  const Matrix& to_quadrature() const { return to_quadrature_; }
  /// Values at the quadrature's points to the nearest polynomial.
  const Matrix& from_quadrature() const { return from_quadrature_; }

 private:
  struct Basis;

  int order_;
  std::shared_ptr<const Basis> basis_;
  std::vector<Barycentric> nodes_;
  std::array<std::vector<int>, faces_per_element> face_nodes_;
  std::array<Matrix, 3> derivatives_;
  Matrix lift_;
  Matrix mass_factor_;
  std::vector<double> mean_weights_;
  Quadrature quadrature_;
  Matrix to_quadrature_;
  Matrix from_quadrature_;
};

}  // namespace curlew

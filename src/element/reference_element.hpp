#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "core/matrix.hpp"
#include "core/tetrahedron.hpp"
#include "element/node_counts.hpp"
#include "element/quadrature.hpp"

namespace curlew::element {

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

  /// The differentiation matrix along r, s or t.
  const Matrix& derivative(int direction) const { return derivatives_[direction]; }

  /// A derivative is one order lower, so each differentiation matrix is `raise` times a shorter matrix.
  struct FactoredDerivatives {
    std::array<Matrix, 3> at_lower_nodes;
    Matrix raise;
  };
  FactoredDerivatives factored_derivatives() const;

  /// The lift matrix M⁻¹ M_face, from values on the faces (column `face * face_node_count() + i`) to the
  /// nodes. Each face's values must first be divided by the element's height above that face.
  const Matrix& lift() const { return lift_; }

  /// The mass matrix's upper Cholesky factor U, scaled so that |U q|² is the mean of q² over the element.
  const Matrix& mass_factor() const { return mass_factor_; }

  /// The weights whose dot product with a polynomial's nodal values is its mean.
  const std::vector<double>& mean_weights() const { return mean_weights_; }

  /// The interpolation matrix from the nodes to `points`.
  Matrix interpolation_to(std::span<const Barycentric> points) const;
  /// The inverse of `interpolation_to`, for as many points as there are nodes.
  Matrix interpolation_from(std::span<const Barycentric> points) const;
  /// The nodal values of the projected delta function: the mean of δ q over the element is q(point).
  std::vector<double> delta_at(const Barycentric& point) const;

  const Quadrature& quadrature() const { return quadrature_; }
  const Matrix& to_quadrature() const { return to_quadrature_; }
  /// The L² projection from values at the quadrature points to nodal values.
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

}  // namespace curlew::element

#include "element/reference_element.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "element/nodes.hpp"

namespace curlew::element {
namespace {

// Operators are built from Bernstein polynomials, whose integrals have a closed form. Their condition number
// costs about five digits at order 8, which long double makes up for.
using Wide = long double;
using WideMatrix = Eigen::Matrix<Wide, Eigen::Dynamic, Eigen::Dynamic>;

Wide factorial(int n) {
  Wide product = 1;
  for (int factor = 2; factor <= n; ++factor) product *= factor;
  return product;
}

/// The product of weight^exponent / exponent! over the corners: a Bernstein polynomial over order!.
/// Its derivative along one weight is the same with that exponent lowered by 1.
Wide bernstein(const MultiIndex& exponents, std::span<const double> weights) {
  Wide product = 1;
  for (std::size_t corner = 0; corner < exponents.size(); ++corner) {
    if (exponents[corner] < 0) return 0;
    for (int power = 1; power <= exponents[corner]; ++power) product *= Wide{weights[corner]} / power;
  }
  return product;
}

Matrix rounded(const WideMatrix& wide) {
  Matrix matrix(static_cast<int>(wide.rows()), static_cast<int>(wide.cols()));
  for (int row = 0; row < matrix.rows(); ++row) {
    for (int column = 0; column < matrix.columns(); ++column) {
      matrix(row, column) = static_cast<double>(wide(row, column));
    }
  }
  return matrix;
}

}  // namespace

/// The Lagrange polynomials of a triangle or a tetrahedron.
struct ReferenceElement::Basis {
  int order;
  std::vector<MultiIndex> indices;
  std::vector<std::vector<double>> nodes;
  WideMatrix nodal_to_bernstein;

  Basis(int corners, int polynomial_order) : order(polynomial_order), indices(multi_indices(corners, order)) {
    for (const MultiIndex& index : indices) nodes.push_back(node_position(index));
    nodal_to_bernstein = bernstein_at(nodes).partialPivLu().inverse();
  }

  int size() const { return static_cast<int>(indices.size()); }

  /// A row for each point: the polynomials' values, or their derivatives along the weight of `corner`.
  template <class Points>
  WideMatrix bernstein_at(const Points& points, int corner = -1) const {
    WideMatrix values(points.size(), size());
    for (int column = 0; column < size(); ++column) {
      MultiIndex exponents = indices[column];
      if (corner >= 0) --exponents[corner];
      for (int row = 0; row < values.rows(); ++row) values(row, column) = bernstein(exponents, points[row]);
    }
    return values;
  }

  /// Nodal values of a tetrahedron to their derivatives along r, s and t.
  template <class Points>
  std::array<Matrix, 3> derivatives_at(const Points& points) const {
    std::array<Matrix, 3> derivatives;
    for (int direction = 0; direction < 3; ++direction) {
      const WideMatrix slopes = bernstein_at(points, direction + 1) - bernstein_at(points, 0);
      derivatives[direction] = rounded(slopes * nodal_to_bernstein);
    }
    return derivatives;
  }

  /// The mass matrix, divided by the simplex's volume.
  WideMatrix mass() const {
    const int dimension = static_cast<int>(indices[0].size()) - 1;
    WideMatrix means =
        WideMatrix::Constant(size(), size(), factorial(dimension) / factorial(2 * order + dimension));
    for (int i = 0; i < size(); ++i) {
      for (int j = 0; j < size(); ++j) {
        for (int corner = 0; corner <= dimension; ++corner) {
          const int a = indices[i][corner];
          const int b = indices[j][corner];
          means(i, j) *= factorial(a + b) / (factorial(a) * factorial(b));
        }
      }
    }
    const WideMatrix half = means * nodal_to_bernstein;
    return nodal_to_bernstein.transpose() * half;
  }
};

ReferenceElement::ReferenceElement(int order)
    : order_(order), basis_(std::make_shared<Basis>(4, order)), quadrature_(order) {
  const Basis& basis = *basis_;
  for (int node = 0; node < node_count(); ++node) {
    const std::vector<double>& weights = basis.nodes[node];
    nodes_.push_back({weights[0], weights[1], weights[2], weights[3]});
    for (int face = 0; face < faces_per_element; ++face) {
      if (basis.indices[node][face] == 0) face_nodes_[face].push_back(node);
    }
  }

  derivatives_ = basis.derivatives_at(nodes_);

  const Eigen::LLT<WideMatrix> mass(basis.mass());
  mass_factor_ = rounded(mass.matrixU());

  // A face's area over the element's volume is 3 over the height.
  const WideMatrix face_mass = 3 * Basis(3, order).mass();
  WideMatrix moments = WideMatrix::Zero(node_count(), Eigen::Index{faces_per_element} * face_node_count());
  for (int face = 0; face < faces_per_element; ++face) {
    for (int i = 0; i < face_node_count(); ++i) {
      for (int j = 0; j < face_node_count(); ++j) {
        moments(face_node(face, i), face * face_node_count() + j) = face_mass(i, j);
      }
    }
  }
  lift_ = rounded(mass.solve(moments));

  WideMatrix at_points = basis.bernstein_at(quadrature_.points) * basis.nodal_to_bernstein;
  to_quadrature_ = rounded(at_points);
  mean_weights_.resize(node_count());
  for (int point = 0; point < at_points.rows(); ++point) {
    for (int node = 0; node < node_count(); ++node) {
      mean_weights_[node] += quadrature_.weights[point] * to_quadrature_(point, node);
    }
  }
  for (int point = 0; point < at_points.rows(); ++point) at_points.row(point) *= quadrature_.weights[point];
  from_quadrature_ = rounded(mass.solve(WideMatrix(at_points.transpose())));
}

ReferenceElement::FactoredDerivatives ReferenceElement::factored_derivatives() const {
  const Basis lower(4, order_ - 1);
  return {basis_->derivatives_at(lower.nodes),
          rounded(lower.bernstein_at(nodes_) * lower.nodal_to_bernstein)};
}

int ReferenceElement::face_node(int face, int i, const std::array<int, 3>& corner_order) const {
  const MultiIndex& index = basis_->indices[face_node(face, i)];
  std::array<int, 4> turned{};
  for (int k = 0; k < 3; ++k) turned[corner_of_face(face, corner_order[k])] = index[corner_of_face(face, k)];
  return place_of(turned);
}

Matrix ReferenceElement::interpolation_from(std::span<const Barycentric> points) const {
  const WideMatrix to_bernstein = basis_->bernstein_at(points).partialPivLu().inverse();
  return rounded(basis_->bernstein_at(nodes_) * to_bernstein);
}

std::vector<double> ReferenceElement::delta_at(const Barycentric& point) const {
  // The inverse of the mass matrix is P W⁻¹ Pᵀ, with P the projection and W the quadrature's weights.
  const Matrix values = interpolation_to({&point, 1});
  std::vector<double> delta(node_count());
  for (int q = 0; q < from_quadrature_.columns(); ++q) {
    double moment = 0;
    for (int node = 0; node < node_count(); ++node) moment += values(0, node) * from_quadrature_(node, q);
    for (int node = 0; node < node_count(); ++node) {
      delta[node] += from_quadrature_(node, q) * moment / quadrature_.weights[q];
    }
  }
  return delta;
}

Matrix ReferenceElement::interpolation_to(std::span<const Barycentric> points) const {
  return rounded(basis_->bernstein_at(points) * basis_->nodal_to_bernstein);
}

}  // namespace curlew::element

#include "element/reference_face.hpp"

#include <Eigen/Dense>
#include <cmath>

namespace curlew::element {
namespace {

using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Matrix as_matrix(const RowMatrix& values) {
  Matrix matrix(static_cast<int>(values.rows()), static_cast<int>(values.cols()));
  Eigen::Map<RowMatrix>(&matrix(0, 0), values.rows(), values.cols()) = values;
  return matrix;
}

}  // namespace

LineQuadrature::LineQuadrature(int order) {
  // The Golub-Welsch algorithm.
  const int count = order + 1;
  Eigen::MatrixXd recurrence = Eigen::MatrixXd::Zero(count, count);
  for (int i = 1; i < count; ++i) recurrence(i, i - 1) = i / std::sqrt(4.0 * i * i - 1);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> gauss(recurrence);
  for (int i = 0; i < count; ++i) {
    points.push_back((1 + gauss.eigenvalues()[i]) / 2);
    weights.push_back(std::pow(gauss.eigenvectors()(0, i), 2));
  }
}

FaceQuadrature::FaceQuadrature(int order) {
  // A tensor-product Gauss rule on a square, collapsed to the triangle.
  const LineQuadrature line(order);
  for (int i = 0; i <= order; ++i) {
    for (int j = 0; j <= order; ++j) {
      const double u = line.points[i], v = line.points[j];
      points.push_back({u, (1 - u) * v, (1 - u) * (1 - v)});
      weights.push_back(2 * (1 - u) * line.weights[i] * line.weights[j]);
    }
  }
}

ReferenceFace::ReferenceFace(const ReferenceElement& element) : quadrature(element.order()) {
  std::vector<Barycentric> points;
  points.reserve(quadrature.points.size());
  for (const FacePoint& point : quadrature.points) points.push_back(on_face(0, point));
  const Matrix from_all_nodes = element.interpolation_to(points);
  RowMatrix values(from_all_nodes.rows(), element.face_node_count());
  for (int point = 0; point < values.rows(); ++point) {
    for (int i = 0; i < values.cols(); ++i) values(point, i) = from_all_nodes(point, element.face_node(0, i));
  }
  const RowMatrix moments =
      values.transpose() * Eigen::VectorXd::Map(quadrature.weights.data(), values.rows()).asDiagonal();
  const RowMatrix means = moments * values;
  to_quadrature = as_matrix(values);
  from_quadrature = as_matrix(means.llt().solve(moments));
  mass = as_matrix(means);
}

}  // namespace curlew::element

#include "element/bernstein.hpp"

#include <Eigen/Dense>

#include "element/nodes.hpp"

namespace curlew::element {

Matrix bernstein_from(int order, std::span<const Barycentric> points) {
  const std::vector<MultiIndex> indices = multi_indices(4, order);
  const auto count = static_cast<int>(indices.size());
  Eigen::MatrixXd products = Eigen::MatrixXd::Ones(count, count);
  for (int point = 0; point < count; ++point) {
    for (int term = 0; term < count; ++term) {
      for (int corner = 0; corner < 4; ++corner) {
        products(point, term) *= std::pow(points[point][corner], indices[term][corner]);
      }
    }
  }
  const Eigen::MatrixXd solved = products.inverse();
  Matrix matrix(count, count);
  for (int i = 0; i < count * count; ++i) matrix(i / count, i % count) = solved(i / count, i % count);
  return matrix;
}

}  // namespace curlew::element

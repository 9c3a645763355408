#include "element/lattice.hpp"

#include <Eigen/Dense>

namespace curlew::element {

const Lattice& Lattice::of_order(int order) {
  static const std::vector<Lattice> all = [] {
    std::vector<Lattice> lattices;
    for (int each = 1; each <= highest_order; ++each) lattices.push_back(Lattice(each));
    return lattices;
  }();
  return all.at(order - 1);
}

Lattice::Lattice(int order) : order_(order), indices_(multi_indices(4, order)) {
  for (const MultiIndex& index : indices_) {
    points_.push_back(
        {1.0 * index[0] / order, 1.0 * index[1] / order, 1.0 * index[2] / order, 1.0 * index[3] / order});
  }
}

Lattice::Factors Lattice::factors_at(double weight) const {
  Factors factors{{{1, 0}}};
  for (int k = 0; k < order_; ++k) {
    const auto [value, slope] = factors[k];
    const double next = order_ * weight - k;
    factors[k + 1] = {value * next / (k + 1), (slope * next + value * order_) / (k + 1)};
  }
  return factors;
}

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

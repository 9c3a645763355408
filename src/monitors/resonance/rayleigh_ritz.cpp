#include "monitors/resonance/rayleigh_ritz.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "core/error.hpp"
#include "parallel/gather.hpp"

namespace curlew::monitors {
namespace {

using Eigen::Index;
using Eigen::MatrixXcd;
using Hermitian = Eigen::SelfAdjointEigenSolver<MatrixXcd>;

/// Weaker directions hold only round-off and what leaks through the filter.
constexpr double noise = 5e-5;

struct Blocks {
  Blocks(const MatrixXcd& products, Index count) : xx(count, count), xy(count, count), yy(count, count) {
    for (Index column = 0; column < count; ++column) {
      for (Index row = 0; row < count; ++row) {
        xx(row, column) = products(2 * row, 2 * column);
        xy(row, column) = products(2 * row, 2 * column + 1);
        yy(row, column) = products(2 * row + 1, 2 * column + 1);
      }
    }
  }

  /// For vectors of norm 1, with their Rayleigh quotients.
  std::vector<RitzPair> pairs_of(const MatrixXcd& shares) const {
    const MatrixXcd in_x = xx * shares, images = xy * shares, squares = yy * shares;
    std::vector<RitzPair> pairs;
    pairs.reserve(shares.cols());
    for (Index i = 0; i < shares.cols(); ++i) {
      const Complex value = shares.col(i).dot(images.col(i));
      const double excess = shares.col(i).dot(squares.col(i)).real() - std::norm(value);
      pairs.push_back({value,
                       {shares.col(i).begin(), shares.col(i).end()},
                       std::sqrt(std::abs(excess)),
                       in_x.col(i).norm()});
    }
    return pairs;
  }

  MatrixXcd xx, xy, yy;
};

/// The combinations that are orthonormal, of vectors with these products.
MatrixXcd orthonormal_in(const MatrixXcd& products) {
  const Hermitian parts(products);
  const Index rank = (parts.eigenvalues().array() > noise * noise).count();
  MatrixXcd basis = parts.eigenvectors().rightCols(rank);
  for (Index i = 0; i < rank; ++i) basis.col(i) /= std::sqrt(parts.eigenvalues().tail(rank)[i]);
  return basis;
}

std::vector<RitzPair> pairs_in(const MatrixXcd& basis, const Blocks& blocks) {
  if (basis.cols() == 0) return {};
  const Eigen::ComplexEigenSolver<MatrixXcd> projected(MatrixXcd(basis.adjoint() * blocks.xy * basis));
  if (projected.info() != Eigen::Success) {
    throw Error("the search for modes broke down. Change its band a little, and run again.");
  }
  return blocks.pairs_of(basis * projected.eigenvectors());
}

}  // namespace

std::vector<RitzPair> from_the_root(const parallel::Communicator& ranks,
                                    const std::function<std::vector<RitzPair>()>& solve) {
  std::vector<RitzPair> pairs;
  ranks.on_root([&] { pairs = solve(); });
  return gathered(ranks, pairs);
}

std::vector<RitzPair> ritz_pairs(const MatrixXcd& products, int count) {
  const Blocks blocks(products, count);
  return pairs_in(orthonormal_in(blocks.xx), blocks);
}

std::vector<RitzPair> ritz_pairs_within(const MatrixXcd& products, const std::vector<RitzPair>& pairs) {
  const MatrixXcd shares = shares_of(pairs);
  return pairs_in(shares, Blocks(products, shares.rows()));
}

std::vector<double> unexplained_by(const MatrixXcd& products, int count) {
  MatrixXcd all = Blocks(products, products.rows() / 2).xx;
  const Index later = all.rows() - count;
  all.diagonal().head(count).array() += noise * noise;
  const Eigen::LLT<MatrixXcd> factors(all.topLeftCorner(count, count));
  const MatrixXcd explained = factors.matrixL().solve(all.topRightCorner(count, later));
  std::vector<double> norms(later);
  for (Index i = 0; i < later; ++i) {
    norms[i] = std::sqrt(std::abs(all(count + i, count + i).real() - explained.col(i).squaredNorm()));
  }
  return norms;
}

MatrixXcd shares_of(const std::vector<RitzPair>& pairs) {
  MatrixXcd shares(pairs.front().shares.size(), pairs.size());
  for (Index i = 0; i < shares.cols(); ++i) {
    shares.col(i) = Eigen::VectorXcd::Map(pairs[i].shares.data(), shares.rows());
  }
  return shares;
}

std::vector<RitzPair> orthonormal(const MatrixXcd& products, const std::vector<RitzPair>& pairs) {
  const MatrixXcd shares = shares_of(pairs);
  const Blocks blocks(products, shares.rows());
  return blocks.pairs_of(shares * orthonormal_in(shares.adjoint() * blocks.xx * shares));
}

std::vector<RitzPair> diagonal_in(const MatrixXcd& form, const MatrixXcd& shares, const MatrixXcd& products) {
  return Blocks(products, shares.rows()).pairs_of(shares * Hermitian(form).eigenvectors());
}

}  // namespace curlew::monitors

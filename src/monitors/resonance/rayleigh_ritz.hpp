// The Rayleigh-Ritz method on vectors X and their images Y = A X, of which it needs only the inner products.
// X and Y of vector i have the numbers 2 i and 2 i + 1 there. Each X holds a mode with an amplitude of
// about 1.
#pragma once

#include <Eigen/Core>
#include <functional>
#include <vector>

#include "core/complex.hpp"
#include "parallel/communicator.hpp"

namespace curlew::monitors {

struct RitzPair {
  Complex value;
  std::vector<Complex> shares;  ///< of the X, in a vector of norm 1
  double residual;
  double presence;  ///< its amplitude in all the X. That of a spurious pair is near round-off.

  friend void serialize(auto& archive, RitzPair& own) {
    archive(own.value, own.shares, own.residual, own.presence);
  }
};

/// Solves on the root alone, since round-off may differ between the ranks, and would give them different
/// vectors.
std::vector<RitzPair> from_the_root(const parallel::Communicator& ranks,
                                    const std::function<std::vector<RitzPair>()>& solve);

/// With a column for each pair.
Eigen::MatrixXcd shares_of(const std::vector<RitzPair>& pairs);

/// The pairs of the first `count` vectors.
std::vector<RitzPair> ritz_pairs(const Eigen::MatrixXcd& products, int count);

/// The pairs within the span of some orthonormal ones.
std::vector<RitzPair> ritz_pairs_within(const Eigen::MatrixXcd& products, const std::vector<RitzPair>& pairs);

/// The norm of what the first `count` vectors leave unexplained of each later one.
std::vector<double> unexplained_by(const Eigen::MatrixXcd& products, int count);

/// An orthonormal basis of the pairs' vectors.
std::vector<RitzPair> orthonormal(const Eigen::MatrixXcd& products, const std::vector<RitzPair>& pairs);

/// Turns such a basis so that a Hermitian form, which is given in it, becomes diagonal.
std::vector<RitzPair> diagonal_in(const Eigen::MatrixXcd& form, const Eigen::MatrixXcd& shares,
                                  const Eigen::MatrixXcd& products);

}  // namespace curlew::monitors

#include "monitors/matrix_pencil.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>

#include "core/error.hpp"

namespace curlew {
namespace {

using Eigen::Index;
using Eigen::MatrixXcd;

/// The factors by which the exponentials grow in one step, from the first `samples` in windows of `window`.
/// `products` holds those of any two samples, summed over the channels.
Eigen::VectorXcd step_factors(const MatrixXcd& products, Index samples, Index window, double noise) {
  const Index shifts = samples - window + 1;
  MatrixXcd gram = MatrixXcd::Zero(window, window);
  for (Index shift = 0; shift < shifts; ++shift) gram += products.block(shift, shift, window, window);
  const Eigen::SelfAdjointEigenSolver<MatrixXcd> parts(gram);
  const double least = noise * noise * static_cast<double>(shifts * window);
  const Index rank = std::min<Index>((parts.eigenvalues().array() > least).count(), window - 2);
  if (rank == 0) return {};

  const MatrixXcd earlier = parts.eigenvectors().topRightCorner(window - 1, rank);
  const MatrixXcd later = parts.eigenvectors().bottomRightCorner(window - 1, rank);
  const Eigen::ComplexSchur<MatrixXcd> step(MatrixXcd(earlier.householderQr().solve(later)), false);
  if (parts.info() != Eigen::Success || step.info() != Eigen::Success) {
    throw Error("the search for resonances did not converge. Change end_time a little, and run again.");
  }
  return step.matrixT().diagonal();
}

}  // namespace

std::vector<Exponential> fit_exponentials(const BandFilter& signals, double noise) {
  const Index count = signals.output_count();
  constexpr Index fewest_samples = 8;
  if (count < fewest_samples) return {};
  MatrixXcd samples(count, signals.channels());
  for (Index row = 0; row < count; ++row) {
    samples.row(row) = Eigen::Map<const Eigen::RowVectorXcd>(signals.output(row).data(), signals.channels());
  }
  const MatrixXcd products = samples * samples.adjoint();
  const Eigen::VectorXcd factors = step_factors(products, count, 2 * count / 3, noise);
  const Eigen::VectorXcd second_opinion = step_factors(products, 5 * count / 6, 3 * count / 5, noise);
  if (factors.size() == 0) return {};

  // Each column is 1 where it is largest, so that one which grows cannot overflow.
  MatrixXcd powers(count, factors.size());
  for (Index column = 0; column < factors.size(); ++column) {
    const Index peak = std::abs(factors[column]) > 1 ? count - 1 : 0;
    for (Index row = 0; row < count; ++row) {
      powers(row, column) = std::pow(factors[column], static_cast<int>(row - peak));
    }
  }
  const MatrixXcd amplitudes = powers.householderQr().solve(samples);

  std::vector<Exponential> found;
  for (Index i = 0; i < factors.size(); ++i) {
    double doubt = std::numeric_limits<double>::infinity();
    for (const Complex other : second_opinion) {
      doubt = std::min(doubt, std::abs(std::log(other / factors[i])));
    }
    found.push_back({std::log(factors[i]) / signals.output_step(),
                     std::abs(powers(0, i)) * amplitudes.row(i).norm(), doubt / signals.output_step()});
  }
  return found;
}

}  // namespace curlew

#include "signal/matrix_pencil.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <Eigen/SVD>
#include <algorithm>

#include "core/error.hpp"

namespace curlew::signal {
namespace {

using Eigen::MatrixXcd;

/// The left singular vectors whose singular values are above `least`, times those values if `scaled`.
MatrixXcd strong_part(const MatrixXcd& matrix, double least, bool scaled) {
  const Eigen::JacobiSVD<MatrixXcd> parts(matrix, Eigen::ComputeThinU);
  const Eigen::Index rank = (parts.singularValues().array() > least).count();
  MatrixXcd vectors = parts.matrixU().leftCols(rank);
  for (Eigen::Index i = 0; scaled && i < rank; ++i) vectors.col(i) *= parts.singularValues()[i];
  return vectors;
}

/// The exponentials' growth factors per step, from a Hankel matrix of `count` samples with `window` rows.
Eigen::VectorXcd step_factors(const MatrixXcd& samples, Eigen::Index count, Eigen::Index window,
                              double noise) {
  if (samples.cols() == 0) return {};
  const Eigen::Index shifts = count - window + 1;
  MatrixXcd hankel(window, shifts * samples.cols());
  for (Eigen::Index shift = 0; shift < shifts; ++shift) {
    hankel.middleCols(shift * samples.cols(), samples.cols()) = samples.middleRows(shift, window);
  }
  const MatrixXcd basis = strong_part(hankel, noise * std::sqrt(shifts * window), false);
  const Eigen::Index rank = std::min(basis.cols(), window - 2);
  if (rank == 0) return {};

  const MatrixXcd earlier = basis.topLeftCorner(window - 1, rank);
  const MatrixXcd later = basis.bottomLeftCorner(window - 1, rank);
  const Eigen::ComplexSchur<MatrixXcd> step(MatrixXcd(earlier.householderQr().solve(later)), false);
  if (step.info() != Eigen::Success) {
    throw Error("the search for resonances did not converge. Change end_time a little, and run again.");
  }
  return step.matrixT().diagonal();
}

}  // namespace

std::vector<Exponential> fit_exponentials(const BandFilter& signals, double noise) {
  const Eigen::Index count = signals.output_count();
  constexpr Eigen::Index fewest_samples = 8;
  if (count < fewest_samples) return {};
  MatrixXcd samples(count, signals.channels());
  for (Eigen::Index row = 0; row < count; ++row) {
    samples.row(row) = Eigen::Map<const Eigen::RowVectorXcd>(signals.output(row).data(), signals.channels());
  }
  // An SVD compresses the channels to a few combinations that hold all the signal.
  const Eigen::Index half = samples.cols() / 2;
  const MatrixXcd first_half = strong_part(samples.leftCols(half), noise, true);
  const MatrixXcd second_half = strong_part(samples.rightCols(half), noise, true);
  samples = strong_part(samples, noise, true);
  const Eigen::VectorXcd factors = step_factors(samples, count, 2 * count / 3, noise);
  if (factors.size() == 0) return {};
  // A true rate is unchanged by other channels, windows and ranks. A blend of several rates is not.
  const std::array other_opinions{step_factors(first_half, count, count / 2, noise),
                                  step_factors(second_half, 7 * count / 8, 3 * count / 5, 3 * noise)};

  // Each Vandermonde column is scaled to a peak of 1, so that a growing one cannot overflow.
  MatrixXcd powers(count, factors.size());
  for (Eigen::Index column = 0; column < factors.size(); ++column) {
    const Eigen::Index peak = std::abs(factors[column]) > 1 ? count - 1 : 0;
    for (Eigen::Index row = 0; row < count; ++row) {
      powers(row, column) = std::pow(factors[column], static_cast<int>(row - peak));
    }
  }
  const MatrixXcd amplitudes = powers.householderQr().solve(samples);

  std::vector<Exponential> found;
  for (Eigen::Index i = 0; i < factors.size(); ++i) {
    double doubt = 0;
    for (const Eigen::VectorXcd& opinion : other_opinions) {
      double nearest = std::numeric_limits<double>::infinity();
      for (const Complex other : opinion) nearest = std::min(nearest, std::abs(std::log(other / factors[i])));
      doubt = std::max(doubt, nearest);
    }
    found.push_back({std::log(factors[i]) / signals.output_step(),
                     std::abs(powers(0, i)) * amplitudes.row(i).norm(), doubt / signals.output_step()});
  }
  return found;
}

}  // namespace curlew::signal

#include "monitors/network/scattering_matrix.hpp"

#include <Eigen/Dense>

namespace curlew::monitors {

Eigen::MatrixXcd Waves::scattering(std::size_t frequency, const std::vector<int>& driven) const {
  return reflected[frequency] * Eigen::MatrixXcd(incident[frequency](driven, Eigen::all)).inverse();
}

// With a complex line impedance Z, the squared travelling waves are not powers, so S is first renormalised to
// |Z|.
double largest_gain(const Eigen::MatrixXcd& s, const std::vector<int>& driven,
                    const std::vector<Complex>& impedances) {
  const Eigen::VectorXcd turns =
      Eigen::VectorXcd::Map(impedances.data(), s.rows()).unaryExpr([](std::complex<double> z) {
        return std::polar(1.0, std::arg(z) / 2);
      });
  Eigen::MatrixXcd incident = Eigen::MatrixXcd::Zero(s.rows(), s.cols());
  for (Eigen::Index turn = 0; turn < s.cols(); ++turn) incident(driven[turn], turn) = 1;
  const Eigen::MatrixXcd voltages = turns.asDiagonal() * (incident + s);
  const Eigen::MatrixXcd currents = turns.conjugate().asDiagonal() * (incident - s);
  const Eigen::MatrixXcd in = voltages + currents, out = voltages - currents;
  const Eigen::MatrixXcd pseudo_inverse = Eigen::MatrixXcd(in.adjoint() * in).inverse() * in.adjoint();
  const Eigen::MatrixXcd renormalised = out * pseudo_inverse;
  return Eigen::SelfAdjointEigenSolver<Eigen::MatrixXcd>(renormalised.adjoint() * renormalised)
      .eigenvalues()
      .maxCoeff();
}

Eigen::MatrixXcd reconciled(const Eigen::MatrixXcd& damped, const Eigen::MatrixXcd& undamped,
                            const std::vector<int>& driven, const std::vector<Complex>& impedances,
                            bool is_reciprocal) {
  if (undamped == damped) return damped;
  Eigen::MatrixXcd s = undamped - damped;
  const Eigen::MatrixXcd square = s(driven, Eigen::all);
  if (is_reciprocal) s(driven, Eigen::all) = (square + square.transpose()) / 2;
  s += damped;
  if (std::ranges::any_of(impedances, [](Complex z) { return std::abs(std::arg(z)) > 1e-6; })) return s;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXcd> gains(s.adjoint() * s);
  // What one combination of the ports loses by the cut goes to the others, so that the total loss stays.
  const Eigen::ArrayXd found = gains.eigenvalues().array().max(1e-30), losses = (1 - found).max(0.0);
  const double surplus = (found - 1).max(0.0).sum();
  const Eigen::ArrayXd passive = 1 - losses * (surplus < losses.sum() ? 1 - surplus / losses.sum() : 0);
  // A combination that is all but absorbed has no direction in which to grow.
  constexpr double least_found = 0.1;
  const Eigen::VectorXcd cuts = (passive / found).min(1 + surplus / least_found).sqrt().matrix();
  return s * gains.eigenvectors() * cuts.asDiagonal() * gains.eigenvectors().adjoint();
}

}  // namespace curlew::monitors

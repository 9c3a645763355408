#include "em/ports/port_line.hpp"

#include <Eigen/Dense>

#include "core/constants.hpp"

namespace curlew::em {
namespace {

std::vector<double> geometric(double first, double last, int count) {
  std::vector<double> values(count);
  for (int i = 0; i < count; ++i) values[i] = first * std::pow(last / first, i / (count - 1.0));
  return values;
}

/// The response of each pole, for a real and for an imaginary residue.
Eigen::MatrixXcd responses(const std::vector<PortLine::Pole>& poles, const std::vector<double>& omegas) {
  Eigen::MatrixXcd table(std::ssize(omegas), 2 * std::ssize(poles));
  for (Eigen::Index row = 0; row < table.rows(); ++row) {
    for (Eigen::Index i = 0; i < std::ssize(poles); ++i) {
      const Complex own = poles[i].decay / 2 / Complex(poles[i].decay, omegas[row] - poles[i].frequency);
      const Complex image = poles[i].decay / 2 / Complex(poles[i].decay, omegas[row] + poles[i].frequency);
      table(row, 2 * i) = own + image;
      table(row, 2 * i + 1) = Complex(0, 1) * (own - image);
    }
  }
  return table;
}

/// Angular frequencies on both sides of the cutoff, clustered towards it.
std::vector<double> around(double cutoff, double nearest, double highest, int count) {
  std::vector<double> omegas;
  for (const double distance : geometric(nearest, highest, count)) {
    omegas.push_back(cutoff + distance);
    if (distance < cutoff) omegas.push_back(cutoff - distance);
  }
  for (int i = 1; cutoff > 0 && i < count / 10; ++i) omegas.push_back(cutoff * 10 * i / count);
  return omegas;
}

}  // namespace

PortLine::PortLine(const PortMode& mode, dg::Material medium, std::optional<double> resistance)
    : mode_(mode),
      medium_(std::move(medium)),
      resistance_(resistance.value_or(si::z0 * medium_.impedance())) {}

Complex PortLine::permittivity(double hertz) const {
  return medium_.permittivity.mean() + medium_.susceptibility(hertz);
}

Complex PortLine::propagation(Complex s) const {
  // Taking two separate square roots puts the branch cuts in the left half-plane.
  const Complex in_medium =
      s / si::c0 * std::sqrt(permittivity(s.imag() / two_pi) * medium_.permeability.mean());
  const Complex gamma =
      std::sqrt(in_medium + Complex(0, mode_.cutoff)) * std::sqrt(in_medium - Complex(0, mode_.cutoff));
  return gamma.real() + gamma.imag() < 0 ? -gamma : gamma;
}

Complex PortLine::impedance(Complex s) const {
  if (mode_.family == PortMode::Family::lumped) return resistance_;
  if (mode_.family == PortMode::Family::tm) {
    return propagation(s) / (s * si::eps0 * permittivity(s.imag() / two_pi));
  }
  return s * si::mu0 * medium_.permeability.mean() / propagation(s);
}

double PortLine::cutoff_frequency(double wave_number, double hertz) const {
  return wave_number * si::c0 /
         (two_pi * std::sqrt(std::abs(permittivity(hertz).real()) * medium_.permeability.mean()));
}

Complex PortLine::launched(double hertz) const {
  const Complex z = impedance(hertz);
  return (z + resistance_) / (2.0 * std::sqrt(z * resistance_));
}

std::vector<PortLine::Pole> PortLine::fit_termination(const std::optional<Band>& band) const {
  const bool is_constant = mode_.family == PortMode::Family::lumped ||
                           (mode_.cutoff == 0 && (!medium_.carries_currents() || !band));
  if (is_constant) return {};
  const double cutoff =
      two_pi * cutoff_frequency(mode_.cutoff, band ? band->centre() : mode_.cutoff * si::c0 / two_pi);
  const double highest = std::max(band ? two_pi * band->high : 3 * cutoff, 2 * cutoff);
  const double gap = std::max(band ? two_pi * band->low - cutoff : cutoff / 10, highest / 100);

  // The reflection has a branch point at the cutoff, so the poles crowd towards it.
  std::vector<Pole> poles;
  const double slowest = gap / 20, fastest = 1.5 * highest;
  for (const double decay :
       geometric(slowest, fastest, 2 + static_cast<int>(std::log(fastest / slowest) / std::log(1.6)))) {
    poles.push_back({decay, cutoff, {}});
  }

  std::vector<double> omegas = geometric(gap, highest - cutoff, 200);
  for (double& omega : omegas) omega += cutoff;
  const auto in_band = std::ssize(omegas);
  for (const double omega : around(cutoff, gap / 100, 100 * highest, 300)) omegas.push_back(omega);
  Eigen::VectorXcd wanted(std::ssize(omegas));
  for (Eigen::Index i = 0; i < wanted.size(); ++i) {
    const Complex z = impedance(Complex(i < in_band ? 0 : gap / 50, omegas[i]));
    wanted[i] = (z - resistance_) / (z + resistance_);
  }

  // Outside the band the filter need only be passive, so those samples get the least weight that ensures it.
  const Eigen::MatrixXcd fitted = responses(poles, omegas);
  const Eigen::MatrixXcd everywhere = responses(poles, around(cutoff, gap / 1000, 100 * highest, 4000));
  Eigen::VectorXd residues;
  double largest = 0;
  for (const double weight : geometric(1e-4, 1, 14)) {
    Eigen::VectorXd weights = Eigen::VectorXd::Constant(wanted.size(), weight);
    weights.head(in_band).setOnes();
    Eigen::MatrixXd rows(2 * wanted.size(), fitted.cols());
    rows << weights.asDiagonal() * fitted.real(), weights.asDiagonal() * fitted.imag();
    Eigen::VectorXd values(rows.rows());
    values << weights.cwiseProduct(wanted.real()), weights.cwiseProduct(wanted.imag());
    residues = rows.completeOrthogonalDecomposition().solve(values);
    largest = (everywhere * residues).cwiseAbs().maxCoeff() * (1 + 1e-4);
    if (largest <= 1) break;
  }
  residues /= std::max(largest, 1.0);
  for (Eigen::Index i = 0; i < std::ssize(poles); ++i) {
    poles[i].residue = {residues[2 * i], residues[2 * i + 1]};
  }
  return poles;
}

}  // namespace curlew::em

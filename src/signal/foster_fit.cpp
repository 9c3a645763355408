#include "signal/foster_fit.hpp"

#include "signal/nonnegative_fit.hpp"

namespace curlew::signal {

std::vector<double> fit_foster(const std::function<std::complex<double>(double)>& impedance_at,
                               const Band& range, const std::vector<double>& poles) {
  const Eigen::Index terms = std::ssize(poles) + 1, samples = 4 * terms;
  Eigen::MatrixXd columns(2 * samples, terms);
  Eigen::VectorXd wanted(2 * samples);
  for (Eigen::Index i = 0; i < samples; ++i) {
    const double omega = range.low * std::pow(range.high / range.low,
                                              static_cast<double>(i) / static_cast<double>(samples - 1));
    const std::complex<double> z = impedance_at(omega), s(0, omega);
    // A nearly pure reactance has a resistance that matters to nothing.
    const double of_real = 1 / std::max(z.real(), 0.05 * std::abs(z)), of_imaginary = 0.3 / std::abs(z);
    wanted.segment<2>(2 * i) << of_real * z.real(), of_imaginary * z.imag();
    for (Eigen::Index term = 0; term < terms; ++term) {
      const std::complex<double> own = term == 0 ? 1 : s / (s + poles[term - 1]);
      columns.col(term).segment<2>(2 * i) << of_real * own.real(), of_imaginary * own.imag();
    }
  }
  const Eigen::VectorXd scales = columns.colwise().norm().cwiseInverse();
  const Eigen::VectorXd resistances =
      nonnegative_fit(columns * scales.asDiagonal(), wanted).cwiseProduct(scales);
  return {resistances.begin(), resistances.end()};
}

}  // namespace curlew::signal

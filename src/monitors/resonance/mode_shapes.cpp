#include "monitors/resonance/mode_shapes.hpp"

#include <Eigen/QR>

#include "core/constants.hpp"

namespace curlew::monitors {
namespace {

std::vector<double> frequencies_of(const std::vector<Complex>& rates) {
  std::vector<double> hertz(rates.size());
  std::ranges::transform(rates, hertz.begin(), [](Complex rate) { return rate.imag() / two_pi; });
  return hertz;
}

}  // namespace

ModeShapes::ModeShapes(const dg::Solver& solver, std::vector<Complex> rates, const Window& window)
    : space_(solver.space()),
      rates_(std::move(rates)),
      window_(window),
      sums_(solver, 0, {frequencies_of(rates_), {}}) {}

/// Nuttall's window of four terms, whose side lobes are 93 dB down.
double ModeShapes::weight(std::int64_t instant) const {
  const double angle = two_pi * static_cast<double>(instant - window_.first) /
                       static_cast<double>(window_.last - window_.first);
  return 0.355768 - 0.487396 * std::cos(angle) + 0.144232 * std::cos(2 * angle) -
         0.012604 * std::cos(3 * angle);
}

void ModeShapes::observe(std::int64_t instant) const {
  if (instant <= window_.first || instant >= window_.last ||
      (instant - window_.first) % window_.stride != 0) {
    return;
  }
  sums_.add(static_cast<double>(instant - window_.first) * window_.step, weight(instant));
}

std::vector<Complex>::const_iterator ModeShapes::nearest(double hertz) const {
  const auto distance = [&](Complex rate) { return std::abs(rate.imag() / two_pi - hertz); };
  const auto own = std::ranges::min_element(rates_, {}, distance);
  return own != rates_.end() && distance(*own) <= window_.reach() / 20 ? own : rates_.end();
}

std::optional<dg::PhasorField> ModeShapes::field_at(double hertz) const {
  const auto own = nearest(hertz);
  // It has rung for as long before the window as within it.
  constexpr double most_decay = 6;
  if (own == rates_.end() || -own->real() * 4 / window_.reach() > most_decay) return std::nullopt;

  // What each mode puts into each sum.
  const auto count = std::ssize(rates_);
  Eigen::MatrixXcd leaks = Eigen::MatrixXcd::Zero(count, count);
  for (std::int64_t instant = window_.first; instant < window_.last; instant += window_.stride) {
    const double time = static_cast<double>(instant - window_.first) * window_.step;
    const Eigen::VectorXcd modes =
        (time * Eigen::Map<const Eigen::VectorXcd>(rates_.data(), count)).array().exp();
    Eigen::VectorXcd sums(count);
    for (Eigen::Index i = 0; i < count; ++i) {
      sums[i] = std::polar(std::max(weight(instant), 0.0), -rates_[i].imag() * time);
    }
    leaks += sums * modes.transpose();
  }
  const Eigen::VectorXcd shares =
      leaks.transpose().colPivHouseholderQr().solve(Eigen::VectorXcd::Unit(count, own - rates_.begin()));

  dg::PhasorField field(space_);
  for (int sum = 0; sum < count; ++sum) {
    if (constexpr double negligible = 1e-7;
        std::abs(shares[sum]) < negligible * shares.cwiseAbs().maxCoeff()) {
      continue;
    }
    const dg::VolumeDft::Copy copy = sums_.fetch(sum);
#pragma omp parallel for
    for (int element = 0; element < space_.part.size(); ++element) {
      const dg::ElementFields real = copy.read(mesh::LocalElement{element}, shares[sum]),
                              imaginary =
                                  copy.read(mesh::LocalElement{element}, Complex(0, -1) * shares[sum]);
      for (std::size_t node = 0; node < real.size(); ++node) {
        field.real[element][node] = field.real[element][node] + real[node];
        field.imaginary[element][node] = field.imaginary[element][node] + imaginary[node];
      }
    }
  }
  return field;
}

}  // namespace curlew::monitors

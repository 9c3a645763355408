// The Mie series of a sphere, after Bohren and Huffman, but for exp(+jωt).
#pragma once

#include <cmath>
#include <complex>
#include <optional>
#include <utility>
#include <vector>

#include "support/namespaces.hpp"

namespace curlew::test {

/// All areas are in units of the sphere's outline, π a².
class MieSphere {
  using Complex = std::complex<double>;

 public:
  /// Without a permittivity it is a perfect conductor. `size` is k a.
  MieSphere(double size, std::optional<Complex> permittivity) : size_(size) {
    const int terms = static_cast<int>(size + 4 * std::cbrt(size)) + 6;
    const Complex index = std::sqrt(permittivity.value_or(1));

    // The logarithmic derivative is stable only downwards.
    std::vector<Complex> slope(terms + 40 + static_cast<int>(std::abs(index) * size));
    for (std::size_t n = slope.size() - 1; n > 0; --n) {
      const Complex ratio = static_cast<double>(n) / (index * size);
      slope[n - 1] = ratio - 1.0 / (slope[n] + ratio);
    }
    const auto outgoing = [&](int n) {
      return Complex(std::sph_bessel(n, size), -std::sph_neumann(n, size));
    };
    for (int n = 1; n <= terms; ++n) {
      const auto coefficient = [&](Complex inner) {
        const Complex factor = inner + n / size;
        return (factor * outgoing(n).real() - outgoing(n - 1).real()) /
               (factor * outgoing(n) - outgoing(n - 1));
      };
      terms_.push_back({coefficient(permittivity ? slope[n] / index : 0),
                        permittivity ? coefficient(slope[n] * index) : outgoing(n).real() / outgoing(n)});
    }
  }

  double scattering() const {
    double sum = 0;
    for (int n = 1; const auto& [electric, magnetic] : terms_) {
      sum += (2 * n++ + 1) * (std::norm(electric) + std::norm(magnetic));
    }
    return 2 * sum / (size_ * size_);
  }

  double extinction() const { return 4 * amplitudes(0).in_plane.real() / (size_ * size_); }

  /// At θ from the wave's direction, and φ from its E.
  double bistatic(double theta, double phi) const {
    const Amplitudes own = amplitudes(theta);
    return 4 * (std::norm(own.in_plane * std::cos(phi)) + std::norm(own.across * std::sin(phi))) /
           (size_ * size_);
  }

 private:
  struct Term {
    Complex electric, magnetic;
  };
  struct Amplitudes {
    Complex in_plane, across;
  };

  Amplitudes amplitudes(double theta) const {
    Amplitudes sums;
    double pi_before = 0;
    double pi = 1;
    for (int n = 1; const auto& [electric, magnetic] : terms_) {
      const double tau = n * std::cos(theta) * pi - (n + 1) * pi_before;
      const double weight = (2.0 * n + 1) / (n * (n + 1));
      sums.in_plane += weight * (electric * tau + magnetic * pi);
      sums.across += weight * (electric * pi + magnetic * tau);
      pi_before = std::exchange(pi, ((2 * n + 1) * std::cos(theta) * pi - (n + 1) * pi_before) / n);
      ++n;
    }
    return sums;
  }

  double size_;
  std::vector<Term> terms_;
};

}  // namespace curlew::test

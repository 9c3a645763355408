#include "em/terminations/port_model.hpp"

#include <algorithm>
#include <numeric>

#include "core/constants.hpp"

namespace curlew::em {

std::vector<Complex> Termination::entering(double hertz, std::span<const Complex> inputs) const {
  const auto sum_with = [&](const std::vector<double>& gains) {
    return std::inner_product(gains.begin(), gains.end(), inputs.begin(), Complex());
  };
  std::vector<Complex> waves(direct.size());
  std::ranges::transform(direct, waves.begin(), sum_with);
  for (const Pole& pole : poles) {
    const auto [real, imaginary] = pole.responses(two_pi * hertz);
    const Complex input = sum_with(pole.gains);
    for (std::size_t i = 0; i < waves.size(); ++i) {
      waves[i] += input * (pole.residues[i].real() * real - pole.residues[i].imag() * imaginary);
    }
  }
  return waves;
}

}  // namespace curlew::em

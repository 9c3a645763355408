#include "em/materials/dispersion_formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace curlew::em {

DispersionFormula::DispersionFormula(int number, std::vector<double> coefficients, const Origin& origin)
    : form_(static_cast<Form>(number - 1)), c_(std::move(coefficients)) {
  if (number < 1 || number > 9) {
    throw InputError(origin, fmt::format("it has formula {}, and curlew knows formulas 1 to 9. Use the "
                                         "site's CSV.",
                                         number));
  }
  // The first six forms are sums of any length, and the others have a fixed one.
  const std::size_t fixed = form_ == Form::retro ? 4 : form_ > Form::gas ? 6 : 0;
  if (c_.empty() || (fixed > 0 ? c_.size() > fixed : c_.size() % 2 == 0)) {
    throw InputError(origin, fmt::format("formula {} cannot have {} coefficients. Download the file again.",
                                         number, c_.size()));
  }
  c_.resize(std::max<std::size_t>(c_.size(), 9));
}

template <class Term>
double DispersionFormula::add_pairs(double sum, std::size_t first, const Term& term) const {
  for (std::size_t k = first; k + 1 < c_.size(); k += 2) {
    if (c_[k] != 0) sum += term(c_[k], c_[k + 1]);
  }
  return sum;
}

double DispersionFormula::operator()(double length) const {
  const double square = length * length;
  const auto power = [&](double factor, double exponent) { return factor * std::pow(length, exponent); };
  switch (form_) {
    case Form::sellmeier:
    case Form::sellmeier_2:
      return std::sqrt(add_pairs(1 + c_[0], 1, [&](double strength, double pole) {
        return strength * length * length /
               (length * length - std::pow(pole, form_ == Form::sellmeier ? 2 : 1));
      }));
    case Form::polynomial: return std::sqrt(add_pairs(c_[0], 1, power));
    case Form::general: {
      // An unused term may be all zeros, which would put its pole at 0^0 = 1.
      const auto resonance = [&](std::size_t k) {
        return c_[k] == 0 ? 0 : power(c_[k], c_[k + 1]) / (square - std::pow(c_[k + 2], c_[k + 3]));
      };
      return std::sqrt(add_pairs(c_[0] + resonance(1) + resonance(5), 9, power));
    }
    case Form::cauchy: return add_pairs(c_[0], 1, power);
    case Form::gas:
      return add_pairs(1 + c_[0], 1,
                       [&](double strength, double pole) { return strength / (pole - 1 / square); });
    case Form::herzberger: {
      const double pole = 1 / (square - 0.028);
      return c_[0] + pole * (c_[1] + pole * c_[2]) + square * (c_[3] + square * (c_[4] + square * c_[5]));
    }
    case Form::retro: {
      const double refraction = c_[0] + c_[1] * square / (square - c_[2]) + c_[3] * square;
      return std::sqrt((1 + 2 * refraction) / (1 - refraction));
    }
    case Form::exotic: {
      const double detuning = length - c_[4];
      return std::sqrt(c_[0] + c_[1] / (square - c_[2]) + c_[3] * detuning / (detuning * detuning + c_[5]));
    }
  }
  return NAN;
}

}  // namespace curlew::em

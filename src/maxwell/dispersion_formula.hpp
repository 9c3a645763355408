#pragma once

#include <vector>

#include "core/error.hpp"

#include "maxwell/term.hpp"

namespace curlew {

/// One of the nine forms in which refractiveindex.info gives a refractive index.
class DispersionFormula {
 public:
  /// `number` is the site's. Coefficients that are left off the end are 0.
  DispersionFormula(int number, std::vector<double> coefficients, const Origin& origin);

  /// The index at a wavelength in micrometres. It is NaN where its square is negative.
  double operator()(double length) const;

 private:
  /// In the order of the site's numbers.
  enum class Form { sellmeier, sellmeier_2, polynomial, general, cauchy, gas, herzberger, retro, exotic };

  /// `sum` plus `term(a, b)` for the pairs of coefficients from the one at `first` on.
  template <class Term>
  double add_pairs(double sum, std::size_t first, const Term& term) const;

  Form form_;
  std::vector<double> c_;
};

}  // namespace curlew

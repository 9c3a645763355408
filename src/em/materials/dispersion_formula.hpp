#pragma once

#include <vector>

#include "core/error.hpp"
#include "dg/operator/term.hpp"

namespace curlew::em {

/// One of the nine forms in which refractiveindex.info gives a refractive index.
class DispersionFormula {
 public:
  /// `number` is the site's formula number, 1 to 9. Missing trailing coefficients are 0.
  DispersionFormula(int number, std::vector<double> coefficients, const Origin& origin);

  /// The refractive index n at a wavelength in micrometres, or NaN where n² < 0.
  double operator()(double length) const;

 private:
  /// In the order of the site's numbers.
  enum class Form { sellmeier, sellmeier_2, polynomial, general, cauchy, gas, herzberger, retro, exotic };

  /// Returns `sum` + Σ term(c[k], c[k + 1]) for k = first, first + 2, ...
  template <class Term>
  double add_pairs(double sum, std::size_t first, const Term& term) const;

  Form form_;
  std::vector<double> c_;
};

}  // namespace curlew::em

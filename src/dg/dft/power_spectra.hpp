#pragma once

#include <vector>

#include "dg/dft/running_spectra.hpp"
#include "dg/dft/weighting.hpp"

namespace curlew::dg {

/// The spectra of fields on some elements or faces, whose power is a quadratic form.
class PowerSpectra : public RunningSpectra {
 public:
  /// The mean power in W, if the sums are taken as amplitudes. All ranks must call it.
  virtual std::vector<double> power() = 0;

  /// The power is the real part of the product of the weighted factors, times `watts_per_product`.
  virtual Weighting weighting() const = 0;
  virtual double watts_per_product(double hertz) const = 0;

  using RunningSpectra::estimates;
  using RunningSpectra::solver;
  using RunningSpectra::totals;

 protected:
  using RunningSpectra::RunningSpectra;
};

}  // namespace curlew::dg

#pragma once

#include <vector>

#include "dg/dft/power_spectra.hpp"

namespace curlew::dg {

/// The spectra of E in one lossy material.
class MediumSpectra final : public PowerSpectra {
 public:
  MediumSpectra(const Solver& solver, int material, const Frequencies& frequencies);

  /// That which becomes heat.
  std::vector<double> power() override;
  Weighting weighting() const override;
  double watts_per_product(double hertz) const override;

  void sample(double time, double* values) const override;
  std::optional<std::vector<mesh::LocalFace>> owners() const override;

 private:
  int number_;
  device::Buffer<int> slots_;
  device::Buffer<double> to_quadrature_, roots_;
  device::Buffer<Tensor> maps_;
  device::Summation summation_;
};

}  // namespace curlew::dg

#pragma once

#include <vector>

#include "dg/dft/running_spectra.hpp"

namespace curlew::dg {

/// The spectra of E in one lossy material.
class MediumSpectra final : public RunningSpectra {
 public:
  MediumSpectra(const Solver& solver, int material, const Frequencies& frequencies);

  static std::int64_t values_per_element(const Discretisation& space) {
    return std::int64_t{3} * space.element.node_count();
  }

  /// The mean power that becomes heat, in W, if the sums are taken as amplitudes. All ranks must call it.
  std::vector<double> loss();

 private:
  void sample(double time, double* values) const override;
  std::optional<std::vector<mesh::LocalFace>> owners() const override;

  int number_;
  device::Buffer<int> slots_;
  device::Buffer<double> to_quadrature_, volumes_;
  device::Buffer<Tensor> metrics_;
  device::Summation summation_;
};

}  // namespace curlew::dg

#pragma once

#include <tuple>

#include "core/complex.hpp"
#include "dg/access/resampler.hpp"

namespace curlew::dg {

/// Complex fields on this rank, by element, for exp(+jωt).
struct PhasorField {
  /// It starts at zero.
  explicit PhasorField(const Discretisation& space)
      : real(space.part.size(), ElementFields(space.element.node_count())), imaginary(real) {}

  void multiply(Complex factor) {
    for (std::size_t element = 0; element < real.size(); ++element) {
      for (std::size_t node = 0; node < real[element].size(); ++node) {
        EH<double>&a = real[element][node], &b = imaginary[element][node];
        std::tie(a, b) =
            std::pair(factor.real() * a - factor.imag() * b, factor.real() * b + factor.imag() * a);
      }
    }
  }

  std::vector<ElementFields> real, imaginary;
};

}  // namespace curlew::dg

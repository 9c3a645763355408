// Functors that measure the power dissipated in a medium.
#pragma once

#include "dg/dft/dft.hpp"
#include "dg/dft/weighting.hpp"

namespace curlew::dg {

/// E at the nodes of some elements. One item is one node.
template <class T>
struct SampleElements {
  const int* elements;
  kernels::FieldView<const T> fields;
  double* samples;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const int nodes = fields.layout.nodes;
    kernels::store_vector(
        samples + 3 * item, 1,
        convert<double>(fields.read(elements[item / nodes], static_cast<int>(item % nodes)).E));
  }
};

/// The terms of  ∫ |E|²,  from the DFT of those samples. One item is one quadrature point of an element.
struct SquareTerms {
  Weighting weighting;
  const DeviceComplex* spectra;

  CURLEW_HOST_DEVICE double operator()(std::int64_t item) const {
    const auto* const parts =
        reinterpret_cast<const double*>(spectra + item / weighting.points * weighting.values_per_owner());
    const Vec3<double> real = weighting.at(item, parts, 2), imaginary = weighting.at(item, parts + 1, 2);
    return dot(real, real) + dot(imaginary, imaginary);
  }
};

}  // namespace curlew::dg

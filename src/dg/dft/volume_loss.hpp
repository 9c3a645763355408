// Functors that measure the power dissipated in a medium.
#pragma once

#include "core/mat3.hpp"
#include "dg/dft/dft.hpp"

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
  int nodes, points;
  const double* to_quadrature;
  const double* volumes;  ///< for each item
  const Tensor* metrics;  ///< per item, |E|² = q · metric q for stored q; null if none is curved
  const DeviceComplex* spectra;

  CURLEW_HOST_DEVICE double operator()(std::int64_t item) const {
    const DeviceComplex* e = spectra + item / points * nodes * 3;
    const double* const row = to_quadrature + item % points * nodes;
    Vec3<double> real{};
    Vec3<double> imaginary{};
    for (int node = 0; node < nodes; ++node, e += 3) {
      real = real + row[node] * Vec3<double>{e[0].real, e[1].real, e[2].real};
      imaginary = imaginary + row[node] * Vec3<double>{e[0].imaginary, e[1].imaginary, e[2].imaginary};
    }
    const Tensor metric = metrics != nullptr ? metrics[item] : Tensor::identity();
    return volumes[item] * (dot(real, metric * real) + dot(imaginary, metric * imaginary));
  }
};

}  // namespace curlew::dg

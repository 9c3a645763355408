// The kernels of FieldFunctionals.
#pragma once

#include "physics/field_layout.hpp"

namespace curlew::dg {

/// One item is one element's share in one functional.
template <class T>
struct WeighElements {
  kernels::FieldView<const T> fields;
  std::int64_t items;
  const int* slots;
  const EH<T>* weights;  ///< [node][item]
  double* shares;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    double sum = 0;
    for (int node = 0; node < fields.layout.nodes; ++node) {
      const EH<T> q = fields.read(slots[item], node), weight = weights[node * items + item];
      sum += dot(weight.E, q.E) + dot(weight.H, q.H);
    }
    shares[item] = sum;
  }
};

/// One item is one functional.
struct AddShares {
  const int* starts;
  const double* shares;
  double* values;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    double sum = 0;
    for (int i = starts[item]; i < starts[item + 1]; ++i) sum += shares[i];
    values[item] = sum;
  }
};

}  // namespace curlew::dg

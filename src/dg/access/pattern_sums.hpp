// The kernels of FieldPatterns. Each item is one node of one slot.
#pragma once

#include "physics/field_layout.hpp"

namespace curlew::dg {

template <class T>
struct AddFields {
  kernels::FieldView<T> fields;
  kernels::NodeItems items;
  const EH<T>* more;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const auto [slot, node] = items[item];
    fields.write(slot, node, fields.read(slot, node) + more[item]);
  }
};

template <class T>
struct WeighPattern {
  kernels::FieldView<const T> fields;
  kernels::NodeItems items;
  const Point* weights;

  CURLEW_HOST_DEVICE double operator()(std::int64_t item) const {
    const auto [slot, node] = items[item];
    return dot(weights[item], convert<double>(fields.read(slot, node).E));
  }
};

/// Finds the multiples of the patterns that would restore their products. There is one item.
struct FindAmounts {
  int count;
  const double *products, *targets;
  const double* inverse;  ///< of the patterns' products with each other
  double *amounts, *totals;

  CURLEW_HOST_DEVICE void operator()(std::int64_t /*item*/) const {
    for (int i = 0; i < count; ++i) amounts[i] = 0;
    for (int j = 0; j < count; ++j) {
      const double lack = targets[j] - products[j];
      totals[j] += lack;
      for (int i = 0; i < count; ++i) amounts[i] += inverse[i * count + j] * lack;
    }
  }
};

template <class T>
struct AddPatterns {
  kernels::FieldView<T> fields;
  kernels::NodeItems items;
  int count;
  const Vec3<T>* patterns;  ///< [pattern][item]
  const double* amounts;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const auto [slot, node] = items[item];
    EH<T> q = fields.read(slot, node);
    Point e = convert<double>(q.E);
    for (int i = 0; i < count; ++i) e = e + amounts[i] * convert<double>(patterns[i * items.count() + item]);
    q.E = convert<T>(e);
    fields.write(slot, node, q);
  }
};

}  // namespace curlew::dg

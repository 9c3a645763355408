// Running sums of the fields times exp(-jωt).
#pragma once

#include "core/constants.hpp"
#include "physics/field_layout.hpp"

namespace curlew {

struct alignas(16) Phase {
  double real, imaginary;
};

CURLEW_HOST_DEVICE Phase phase_at(double frequency, double time, double weight) {
  const double angle = two_pi * frequency * time;
  return {weight * std::cos(angle), -weight * std::sin(angle)};
}

/// One item is one frequency.
struct SetPhases {
  const double* frequencies;
  double time, weight;
  Phase* phases;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    phases[item] = phase_at(frequencies[item], time, weight);
  }
};

/// One item is one node. The sums are [frequency][real, imaginary][component][item].
template <class T>
struct AddFourierTerms {
  NodeItems items;
  FieldView<const T> fields;
  const Phase* phases;
  int frequency_count;
  double* sums;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const NodeItems::Item at = items[item];
    const EH<double> q = convert<double>(fields.read(at.entry, at.node));
    const double values[field_components] = {q.E.x, q.E.y, q.E.z, q.H.x, q.H.y, q.H.z};
    const std::int64_t stride = items.count();
    double* own = sums + item;
    for (int frequency = 0; frequency < frequency_count; ++frequency, own += stride * 2 * field_components) {
      const Phase phase = phases[frequency];
      // All loads come before the first store, which might alias them.
      double next[2 * field_components];
      for (int i = 0; i < 2 * field_components; ++i) {
        next[i] = own[i * stride] +
                  (i < field_components ? phase.real : phase.imaginary) * values[i % field_components];
      }
      for (int i = 0; i < 2 * field_components; ++i) own[i * stride] = next[i];
    }
  }
};

}  // namespace curlew

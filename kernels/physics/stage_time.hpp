#pragma once

#include "core/host_device.hpp"

namespace curlew::kernels {

/// The forcing of one stage is a weighted sum of its values at a few times. A
/// Runge-Kutta stage has one. A stage that is a polynomial in the operator needs the forcing's derivatives.
struct StageTime {
  static constexpr int most_samples = 5;

  int samples;
  double times[most_samples];
  double weights[most_samples];

  static StageTime at(double time) { return {1, {time}, {1}}; }

  template <class Forcing>
  double of(const Forcing& forcing) const {
    double sum = 0;
    for (int i = 0; i < samples; ++i) sum += weights[i] * forcing(times[i]);
    return sum;
  }
};

/// A number that changes from step to step. A graph's arguments cannot, so its kernels get an address.
struct StepValue {
  double value;
  const double* address = nullptr;

  CURLEW_HOST_DEVICE double operator()() const { return address != nullptr ? *address : value; }
};

}  // namespace curlew::kernels

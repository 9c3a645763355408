// The kernels of a running DFT:  X(f) += w x(t) exp(-j 2π f t).  See dg/dft/running_dft.hpp.
#pragma once

#include "core/constants.hpp"
#include "physics/field_layout.hpp"

namespace curlew::dg {

/// A complex number that device code can load in one instruction.
struct alignas(16) DeviceComplex {
  double real, imaginary;
};

/// The time of a sample, in seconds, and its weight w under each window.
struct DftInstant {
  double time;
  double weights[2];
  int stretch = 0;  ///< its column in a table of TailWeights
};

/// Complex weights that depend on the frequency, and replace those of the last window.
struct TailWeights {
  const DeviceComplex* table = nullptr;  ///< [frequency][stretch]
  int stretches = 0;
  double lowest_hertz = 0;  ///< lower frequencies keep their real weights
};

/// Samples of any real signals, which wait in an array so that the sums pass through memory seldom.
struct BufferedSampler {
  static constexpr int signals_per_item = 1, batch = 16, windows = 2, frequencies_per_item = 8;

  std::int64_t items;
  const double* samples;  ///< [instant][item]

  CURLEW_HOST_DEVICE void read(std::int64_t item, double* values) const {
    for (int i = 0; i < batch; ++i) values[i] = samples[i * items + item];
  }
};

/// The present fields at every node, read in place, since a buffer would be many times their size.
template <class T>
struct FieldSampler {
  static constexpr int signals_per_item = field_components, batch = 1, windows = 1,
                       frequencies_per_item = 1024;

  std::int64_t items;
  kernels::NodeItems nodes;
  kernels::FieldView<const T> fields;

  CURLEW_HOST_DEVICE void read(std::int64_t item, double* values) const {
    const kernels::NodeItems::Item at = nodes[item];
    const EH<double> q = convert<double>(fields.read(at.entry, at.node));
    kernels::store_vector(values, 1, q.E);
    kernels::store_vector(values + 3, 1, q.H);
  }
};

/// Sets  w exp(-j 2π f t).  One item is one phasor, in the order [frequency][instant][window].
struct SetPhasors {
  DftInstant instants[BufferedSampler::batch];
  int batch, windows;
  const double* frequencies;
  TailWeights tail;
  DeviceComplex* phasors;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const DftInstant& instant = instants[item / windows % batch];
    const std::int64_t frequency = item / windows / batch;
    DeviceComplex weight{instant.weights[item % windows], 0};
    if (tail.table != nullptr && item % windows == windows - 1 &&
        frequencies[frequency] >= tail.lowest_hertz && weight.real != 0) {
      weight = tail.table[frequency * tail.stretches + instant.stretch];
    }
    const double angle = two_pi * frequencies[frequency] * instant.time;
    const double c = std::cos(angle), s = std::sin(angle);
    phasors[item] = {weight.real * c + weight.imaginary * s, weight.imaginary * c - weight.real * s};
  }
};

/// Adds a batch of samples to the sums. One item is one item of the sampler, for a group of frequencies.
template <class Sampler>
struct AddToDft {
  static constexpr int signals = Sampler::signals_per_item, batch = Sampler::batch,
                       windows = Sampler::windows;

  Sampler sampler;
  int frequency_count;
  const DeviceComplex* phasors;
  DeviceComplex* sums;  ///< [window][frequency][signal of the item][item]

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const std::int64_t group = item < sampler.items ? 0 : item / sampler.items;
    const std::int64_t own = item - group * sampler.items;
    double values[batch * signals];
    sampler.read(own, values);
    const std::int64_t first = group * Sampler::frequencies_per_item;
    for (std::int64_t f = first; f < first + Sampler::frequencies_per_item && f < frequency_count; ++f) {
      add(values, phasors + f * batch * windows, sums + f * signals * sampler.items + own);
    }
  }

 private:
  CURLEW_HOST_DEVICE void add(const double* values, const DeviceComplex* factors, DeviceComplex* own) const {
    // All loads come before the first store, which might alias them.
    DeviceComplex next[windows * signals];
    for (int k = 0; k < windows * signals; ++k) next[k] = own[offset(k)];
    for (int i = 0; i < batch; ++i) {
      for (int k = 0; k < windows * signals; ++k) {
        const DeviceComplex factor = factors[i * windows + k / signals];
        const double value = values[i * signals + k % signals];
        next[k] = {next[k].real + value * factor.real, next[k].imaginary + value * factor.imaginary};
      }
    }
    for (int k = 0; k < windows * signals; ++k) own[offset(k)] = next[k];
  }

  CURLEW_HOST_DEVICE std::int64_t offset(int k) const {
    return (std::int64_t{k / signals} * frequency_count * signals + k % signals) * sampler.items;
  }
};

}  // namespace curlew::dg

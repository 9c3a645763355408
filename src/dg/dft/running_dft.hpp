#pragma once

#include <algorithm>
#include <complex>
#include <functional>
#include <span>

#include "core/error.hpp"
#include "device/launch.hpp"
#include "dg/dft/dft.hpp"

namespace curlew::dg {

struct Frequencies {
  std::vector<double> hertz;
  Origin origin;
};

/// The running DFT of many real signals, under one or two windows, kept on the device in double precision.
/// A sampler from dg/dft/dft.hpp supplies the signals.
class RunningDft {
 public:
  /// `batch` and `windows` are the sampler's. Throws an InputError if the sums do not fit.
  RunningDft(device::Device& device, std::int64_t signals, const Frequencies& frequencies, int batch,
             int windows);

  /// Queues the sampler's batch. Samples beyond the last of the instants get no weight.
  template <class Sampler>
  void add(const Sampler& sampler, std::span<const DftInstant> instants) const {
    SetPhasors phasors{{}, Sampler::batch, Sampler::windows, frequencies_.data(), tail_, phasors_.data()};
    std::copy(instants.begin(), instants.end(), phasors.instants);
    for_each(*device_, std::ssize(phasors_), phasors);
    for_each(*device_, sampler.items * groups_of(Sampler::frequencies_per_item, frequency_count()),
             AddToDft<Sampler>{sampler, frequency_count(), phasors_.data(), sums_.data()});
  }

  /// The weights of a frequency for each stretch of time, if the function is not empty.
  using WeightsAt = std::function<std::vector<std::complex<double>>(double hertz)>;
  /// From now on, these replace the last window's weights from `lowest_hertz` up. A sample whose weight is
  /// zero stays out.
  void weigh_tail(const WeightsAt& weights_at, double lowest_hertz);

  void clear() const { device_->stream().fill(sums_.data(), 0, sums_.bytes()); }

  int frequency_count() const { return static_cast<int>(frequencies_.size()); }
  /// One sum for each signal. The frequencies of a window follow one another.
  DeviceComplex* sums(int window, int frequency) const {
    return sums_.data() + (std::int64_t{window} * frequency_count() + frequency) * signals_;
  }
  /// The real and imaginary parts of the sums of `count` frequencies.
  std::span<double> numbers(int window, int frequency, int count) const {
    return {reinterpret_cast<double*>(sums(window, frequency)),
            static_cast<std::size_t>(2 * signals_ * count)};
  }

 private:
  device::Device* device_;
  std::int64_t signals_;
  std::vector<double> hertz_;
  device::Buffer<double> frequencies_;
  device::Buffer<DeviceComplex> tail_table_;
  TailWeights tail_;
  device::Buffer<DeviceComplex> phasors_, sums_;
};

}  // namespace curlew::dg

#pragma once

#include <span>
#include <vector>

#include "core/band.hpp"
#include "core/complex.hpp"

namespace curlew::signal {

/// A digital down-converter: it shifts the band's centre to 0 Hz, low-pass filters and decimates. The filter
/// is FIR, so a damped oscillation comes out as exactly one damped oscillation, with a known gain.
class BandFilter {
 public:
  /// The inputs are sampled every `step` seconds. The filter spans at most `longest` seconds, and widens its
  /// transition band if it has to.
  BandFilter(const Band& band, int channels, double step, double longest);

  /// Takes the next sample of each channel.
  void push(std::span<const Complex> row);

  int channels() const { return channels_; }
  /// The frequency that is shifted to 0, in Hz.
  double centre() const { return centre_; }
  double span() const { return step_ * static_cast<double>(taps_.size()); }
  double output_step() const { return step_ * static_cast<double>(stride_); }
  std::int64_t output_count() const;
  std::span<const Complex> output(std::int64_t index) const {
    return {&outputs_[index * channels_], static_cast<std::size_t>(channels_)};
  }

  /// exp(rate t) comes out as  gain(rate) exp((rate - 2πj centre) t).
  Complex gain(Complex rate) const;

  friend void serialize(auto& archive, BandFilter& filter) { archive(filter.inputs_, filter.outputs_); }

 private:
  int channels_;
  double centre_;
  double step_;
  std::int64_t stride_ = 1;
  std::vector<double> taps_{1};
  std::int64_t inputs_ = 0;
  std::vector<Complex> outputs_;  // the last few are still being summed
};

}  // namespace curlew::signal

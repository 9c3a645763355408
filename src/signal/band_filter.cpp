#include "signal/band_filter.hpp"

#include <algorithm>

#include "core/constants.hpp"

namespace curlew::signal {

BandFilter::BandFilter(const Band& band, int channels, double step, double longest)
    : channels_(channels), centre_(band.centre()), step_(step) {
  // Kaiser's window for 140 dB of rejection: its β, and its duration times the transition bandwidth.
  constexpr double beta = 14.5;
  constexpr double length_times_edge = 9.2;
  const double edge = std::max(2 * band.half_width(), length_times_edge / longest);
  const auto stride = static_cast<std::int64_t>(1 / (2 * (band.half_width() + edge) * step));
  if (stride < 2) return;

  stride_ = stride;
  const auto half = static_cast<std::int64_t>(std::ceil(length_times_edge / (2 * edge * step)));
  const double cut_off = two_pi * (band.half_width() + edge / 2) * step;
  taps_.clear();
  for (std::int64_t tap = -half; tap <= half; ++tap) {
    const auto k = static_cast<double>(tap);
    const double x = k / static_cast<double>(half);
    const double window = std::cyl_bessel_i(0, beta * std::sqrt(1 - x * x)) / std::cyl_bessel_i(0, beta);
    taps_.push_back(window * (tap == 0 ? cut_off : std::sin(cut_off * k) / k) / std::numbers::pi);
  }
}

void BandFilter::push(std::span<const Complex> row) {
  const std::int64_t newest = inputs_ / stride_;
  outputs_.resize((newest + 1) * channels_);
  const Complex shift = std::polar(1.0, -two_pi * centre_ * step_ * static_cast<double>(inputs_));
  for (std::int64_t index = output_count(); index <= newest; ++index) {
    const Complex factor = taps_[inputs_ - index * stride_] * shift;
    for (int channel = 0; channel < channels_; ++channel) {
      outputs_[index * channels_ + channel] += factor * row[channel];
    }
  }
  ++inputs_;
}

std::int64_t BandFilter::output_count() const {
  return inputs_ < std::ssize(taps_) ? 0 : (inputs_ - std::ssize(taps_)) / stride_ + 1;
}

Complex BandFilter::gain(Complex rate) const {
  const Complex per_step = std::exp((rate - Complex(0, two_pi * centre_)) * step_);
  Complex sum = 0;
  for (const double tap : taps_) sum = sum * per_step + tap;  // the taps are symmetric
  return sum;
}

}  // namespace curlew::signal

#pragma once

#include "fit/fit_queue.hpp"
#include "fit/fits.hpp"
#include "particles/fields/device_fields.hpp"
#include "particles/matter/matter.hpp"

namespace curlew::fit {

/// What the tracks move through.
struct FitSetup {
  const particles::SwimSettings& swim;
  const particles::AppliedFields& fields;
  const particles::DeviceFields& on_device;
  const particles::Matter& matter;
};

/// Streams a rank's tracks through the device.
class Fitter {
 public:
  /// The input must outlive it and its fits. Outliers are dropped by default only if there is material.
  Fitter(const FitInput& input, const std::vector<particles::Species>& hypotheses,
         std::optional<bool> drops_outliers, const FitSetup& setup);

  Fits fit(std::int64_t first, std::int64_t end);
  Fits fit_all() { return fit(0, std::ssize(input_->guesses)); }

  double kernel_seconds() const { return kernel_seconds_; }

 private:
  template <class Field>
  class Batch;

  void check(const Fits& fits) const;

  const FitInput* input_;
  FitSetup setup_;
  bool drops_outliers_, filters_;
  std::vector<double> masses_;
  device::Buffer<double> masses_on_device_;
  device::Buffer<Sensor> sensors_;
  device::Buffer<std::byte> room_, room_of_searches_;
  FitQueue next_, suspects_;
  double kernel_seconds_ = 0;
};

}  // namespace curlew::fit

// What monitors that divide by the drive's spectrum have in common.
#pragma once

#include <complex>
#include <functional>
#include <vector>

#include "core/log.hpp"
#include "monitors/time_grid.hpp"

#include "maxwell/running_spectra.hpp"
#include "monitors/monitor.hpp"

namespace curlew {

/// The frequencies of a DFT, and the drive by whose spectrum it is divided.
struct SpectrumSettings {
  SpectrumSettings(const Frequencies& wanted, const Subject& subject);

  std::vector<double> frequencies;  ///< in Hz, ascending
  Origin origin;
  std::optional<double>
      highest_present;                ///< the frequency above which the fields hold nothing, if that is known
  std::optional<Waveform> reference;  ///< that of the first source
  std::optional<int> driven_port;     ///< by that source
  bool waveforms_differ = false;

  /// Null unless the reference is one.
  const RampedSine* sine() const { return reference ? reference->as<RampedSine>() : nullptr; }
  /// A sine is summed anew when a resumed run gets another end, which takes a few periods.
  std::optional<std::string> obstacle_to_new_end(const std::string& monitor, const TimeGrid& grid,
                                                 std::int64_t instant) const;
};

/// How many steps may pass between samples. Throws an InputError if even single steps are too long.
std::int64_t sampling_stride(const SpectrumSettings& settings, const TimeGrid& grid);

/// The sums of the first source's waveform times exp(-jωt), over every `stride`th instant. Without a source
/// it is half the sum of the weights, which gives a ringing mode its amplitude. Throws an InputError if there
/// is nothing at some frequency, and warns if there is little, or if other sources have other waveforms.
std::vector<std::complex<double>> sum_excitation(const SpectrumSettings& settings, const std::string& monitor,
                                                 const TimeGrid& grid, std::int64_t stride,
                                                 const std::function<double(std::int64_t)>& weight, Log& log);

}  // namespace curlew

// Normalises a monitor's DFT by the spectrum of the excitation.
#pragma once

#include <complex>
#include <functional>
#include <vector>

#include "core/log.hpp"
#include "dg/dft/running_spectra.hpp"
#include "monitors/monitor.hpp"
#include "monitors/time_grid.hpp"

namespace curlew::monitors {

/// The frequencies of a DFT, and the drive by whose spectrum it is divided.
struct SpectrumSettings {
  SpectrumSettings(const dg::Frequencies& wanted, const Subject& subject);

  std::vector<double> frequencies;  ///< in Hz, ascending
  Origin origin;
  std::optional<double> highest_present;      ///< the upper limit of the fields' spectrum, if known
  std::optional<signal::Waveform> reference;  ///< the first source's waveform
  std::optional<em::PortMode> driven_port;    ///< the port that the first source drives
  bool waveforms_differ = false;

  /// The reference waveform if it is a sine, or else null.
  const signal::RampedSine* sine() const { return reference ? reference->as<signal::RampedSine>() : nullptr; }
  /// A sine's DFT restarts when a resumed run gets a new end, so a few periods must remain.
  std::optional<std::string> obstacle_to_new_end(const std::string& monitor, const TimeGrid& grid,
                                                 std::int64_t instant) const;
};

/// The number of steps between DFT samples. Throws an InputError if even single steps are too long.
std::int64_t sampling_stride(const SpectrumSettings& settings, const TimeGrid& grid);

/// The weighted DFT of the first source's waveform, over every `stride`th instant. Without a source it is
/// half the sum of the weights, which normalises a ringing mode to its amplitude. Throws an InputError if the
/// spectrum vanishes at some frequency. Warns if it is weak, or if other sources have other waveforms.
std::vector<std::complex<double>> sum_excitation(const SpectrumSettings& settings, const std::string& monitor,
                                                 const TimeGrid& grid, std::int64_t stride,
                                                 const std::function<double(std::int64_t)>& weight, Log& log);

/// The share of the first source's energy in one hertz, at each frequency. `sums` is its unweighted DFT.
std::vector<double> drive_densities(const SpectrumSettings& settings, const TimeGrid& grid,
                                    std::int64_t stride, const std::vector<std::complex<double>>& sums);

}  // namespace curlew::monitors

// What monitors that divide by the drive's spectrum have in common.
#pragma once

#include <complex>
#include <functional>
#include <vector>

#include "core/log.hpp"
#include "monitors/settings.hpp"
#include "monitors/time_grid.hpp"

namespace curlew {

/// How many steps may pass between samples. Throws an InputError if even single steps are too long.
std::int64_t sampling_stride(const SpectrumSettings& settings, const TimeGrid& grid);

/// The sums of the first source's waveform times exp(-jωt), over every `stride`th instant. Without a source
/// it is half the sum of the weights, which gives a ringing mode its amplitude. Throws an InputError if there
/// is nothing at some frequency, and warns if there is little, or if other sources have other waveforms.
std::vector<std::complex<double>> sum_excitation(const SpectrumSettings& settings, const std::string& monitor,
                                                 const TimeGrid& grid, std::int64_t stride,
                                                 const std::function<double(std::int64_t)>& weight, Log& log);

}  // namespace curlew

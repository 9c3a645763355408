#include "monitors/incident_spectrum.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/constants.hpp"
#include "core/text.hpp"

namespace curlew::monitors {

namespace {

[[noreturn]] void refuse_silence(const SpectrumSettings& settings, double hertz) {
  throw InputError(
      settings.origin,
      fmt::format("in this run the first source has nothing at {}, so there is no response to it. "
                  "Widen its band, or lengthen the run.",
                  format_quantity(hertz, "Hz")));
}

}  // namespace

SpectrumSettings::SpectrumSettings(const dg::Frequencies& wanted, const Subject& subject)
    : frequencies(wanted.hertz), origin(wanted.origin), highest_present(subject.highest_frequency_present()) {
  const std::vector<em::SourceSettings>& sources = subject.em.sources;
  if (sources.empty()) return;
  reference = sources.front().waveform;
  driven_port = sources.front().port;
  waveforms_differ = std::ranges::any_of(
      sources, [&](const em::SourceSettings& source) { return source.waveform != reference; });
}

std::optional<std::string> SpectrumSettings::obstacle_to_new_end(const std::string& monitor,
                                                                 const TimeGrid& grid,
                                                                 std::int64_t instant) const {
  if (sine() == nullptr) return std::nullopt;
  constexpr double fewest_periods = 3;
  const double needed = grid.time(instant) + fewest_periods / sine()->frequency;
  if (grid.end_time >= needed) return std::nullopt;
  return fmt::format(
      "with another end, \"{}\" sums its sine anew, and the run ends before the {} that this needs", monitor,
      format_quantity(needed, "s"));
}

std::int64_t sampling_stride(const SpectrumSettings& settings, const TimeGrid& grid) {
  const double highest = settings.frequencies.back();
  if (2 * highest * grid.step > 1) {
    throw InputError(settings.origin,
                     fmt::format("steps of {} cannot follow {}. Check the unit, and length_unit.",
                                 format_quantity(grid.step, "s"), format_quantity(highest, "Hz")));
  }
  // The samples would take a frequency above the pulse's for one of its aliases.
  if (highest > settings.highest_present.value_or(INFINITY)) refuse_silence(settings, highest);
  return grid.stride_for(settings.highest_present);
}

std::vector<double> drive_densities(const SpectrumSettings& settings, const TimeGrid& grid,
                                    std::int64_t stride, const std::vector<std::complex<double>>& sums) {
  double square = 0;
  for (std::int64_t instant = 0; instant <= grid.fewest_steps.value_or(grid.steps); instant += stride) {
    square += std::pow(settings.reference.value()(grid.time(instant)), 2);
  }
  std::vector<double> densities;
  densities.reserve(sums.size());
  for (const std::complex<double> sum : sums) {
    densities.push_back(2 * static_cast<double>(stride) * grid.step * std::norm(sum) / square);
  }
  return densities;
}

std::vector<std::complex<double>> sum_excitation(const SpectrumSettings& settings, const std::string& monitor,
                                                 const TimeGrid& grid, std::int64_t stride,
                                                 const std::function<double(std::int64_t)>& weight,
                                                 Log& log) {
  const std::optional<signal::Waveform>& waveform = settings.reference;
  std::vector<std::complex<double>> sums(settings.frequencies.size());
  double most_possible = 0;
  for (std::int64_t instant = 0; instant <= grid.fewest_steps.value_or(grid.steps); instant += stride) {
    const double time = grid.time(instant);
    const double term = weight(instant) * (waveform ? (*waveform)(time) : 0.5);
    most_possible += std::abs(term);
    for (std::size_t i = 0; term != 0 && i < sums.size(); ++i) {
      sums[i] += term * std::polar(1.0, waveform ? -two_pi * settings.frequencies[i] * time : 0);
    }
  }

  const auto weakest = std::ranges::min_element(sums, {}, [](auto sum) { return std::abs(sum); });
  const double hertz = settings.frequencies[weakest - sums.begin()];
  constexpr double nothing = 1e-7;
  constexpr double little = 1e-3;
  if (!(std::abs(*weakest) > nothing * most_possible)) refuse_silence(settings, hertz);
  if (std::abs(*weakest) < little * most_possible) {
    log.warn(
        fmt::format("monitor \"{}\": the first source has very little at {}, so the result there is mostly "
                    "error. Widen its band.",
                    monitor, format_quantity(hertz, "Hz")));
  }
  if (settings.waveforms_differ) {
    log.warn(
        fmt::format("monitor \"{}\" divides by the first source's waveform, so sources with another one "
                    "count with a size and phase that change with frequency. Give all the same.",
                    monitor));
  }
  return sums;
}

}  // namespace curlew::monitors

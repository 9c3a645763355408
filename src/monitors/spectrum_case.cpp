#include "monitors/spectrum_case.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace curlew::monitors {
namespace {

std::vector<double> read_list_or_count(const config::Value& value, const em::EmSettings& em) {
  std::vector<double> frequencies;
  if (value.is_list() || value.is_text()) {
    for (const config::Value& item : value.list()) frequencies.push_back(item.frequency());
    if (frequencies.empty()) value.fail("the list is empty. Give at least one frequency.");
    std::sort(frequencies.begin(), frequencies.end());
    frequencies.erase(std::unique(frequencies.begin(), frequencies.end()), frequencies.end());
    return frequencies;
  }
  constexpr int most = 10'000;
  if (value.number() > most) {
    value.fail("a bare number says how many frequencies to take. Put a frequency in a list, as in [2.4e9].");
  }
  const std::int64_t count = value.integer(1, most);
  Band band = band_of_pulses(em, value, "List the frequencies.");
  if (band.low == 0 && count > 1) {
    band.low = band.high / static_cast<double>(count);  // a pulse has nothing at 0 Hz
  }
  for (std::int64_t i = 0; i < count; ++i) {
    frequencies.push_back(std::lerp(
        band.low, band.high, count == 1 ? 0.5 : static_cast<double>(i) / static_cast<double>(count - 1)));
  }
  return frequencies;
}

/// Round-off from the top of the band swamps results far below it. A port's response falls towards low
/// frequencies, and an odd pulse's spectrum does too.
bool needs_double_precision(double lowest_hertz, const em::EmSettings& em) {
  const auto* const pulse = em.sources.empty() ? nullptr : em.sources.front().waveform.as<signal::Pulse>();
  return pulse != nullptr && pulse->band.high > (pulse->is_baseband ? 1000 : 300) * lowest_hertz;
}

}  // namespace

config::Key frequencies_key() {
  return {
      "frequencies", "frequencies, or an integer",
      "A list of frequencies, or a count of them spread evenly over the sources' band. A sine needs none."};
}

dg::Frequencies read_frequencies(const config::Table& table, const em::EmSettings& em) {
  const auto* const sine =
      em.sources.empty() ? nullptr : em.sources.front().waveform.as<signal::RampedSine>();
  if (sine != nullptr && !table.find("frequencies")) return {{sine->frequency}, table["type"].origin()};
  const config::Value value = table["frequencies"];
  const std::vector<double> hertz = read_list_or_count(value, em);
  constexpr double typing = 1e-6;
  if (sine != nullptr && (hertz.size() > 1 || std::abs(hertz[0] / sine->frequency - 1) > typing)) {
    value.fail(fmt::format(
        "the source is a sine, so there is a response at {} only. Ask for that, or give the source a band.",
        format_quantity(sine->frequency, "Hz")));
  }
  return {hertz, value.origin()};
}

GroupName read_response_surface(const config::Table& table, const em::EmSettings& em) {
  if (em.sources.empty()) {
    table["type"].fail("this is the response to a source, and the case has none. Add a [[source]].");
  }
  return table["surface"].group_name();
}

config::Requirements spectrum_requirements(const dg::Frequencies& frequencies,
                                           const MonitorContext& context) {
  const std::vector<double>& hertz = frequencies.hertz;
  return {.name = config::in_quotes(context.settings.name),
          .remedy = "fewer frequencies",
          .band = Band{hertz.front(), hertz.back()},
          .lowest_result_hertz = hertz.front(),
          .needs_double_precision = needs_double_precision(hertz.front(), context.em),
          .ending = config::Ending::after_decay,
          .pulse_dependence = config::PulseDependence::none};
}

config::Requirements surface_requirements(const dg::Frequencies& frequencies, const GroupName& surface,
                                          const MonitorContext& context) {
  config::Requirements needs = spectrum_requirements(frequencies, context);
  needs.results = {{context.settings.name + ".csv"}};
  needs.is_comparable = true;
  needs.surfaces = {surface};
  needs.partition = config::Requirements::Partition::faces_uncut;
  return needs;
}

}  // namespace curlew::monitors

#include "simulation/accuracy/error_budget.hpp"

#include "results/amplitude_curves.hpp"

namespace curlew::simulation {
namespace {

std::size_t nearest_to(double hertz, const std::vector<double>& list) {
  return std::ranges::min_element(list, {}, [&](double each) { return std::abs(each - hertz); }) -
         list.begin();
}

}  // namespace

// A uniform shift is allowed for, but the parts of a model do not all shift alike.
double error_per_shift(double dwell) {
  constexpr double of_a_mode = 1 / results::shift_per_error;
  return dwell > 0 ? std::min(dwell, of_a_mode + 1.2 * std::sqrt(dwell)) : of_a_mode;
}

ErrorBudget ErrorBudget::of(std::string name, const monitors::Sensitivity& sensitivity,
                            const ErrorMeter& meter,
                            const std::vector<std::vector<ErrorMeter::ElementErrors>>& errors,
                            std::span<ErrorIndicator> indicators) {
  ErrorBudget budget{.name = std::move(name), .of_the_ports = sensitivity.of_the_ports};
  for (std::size_t i = 0; i < sensitivity.watts.size(); ++i) {
    if (std::isinf(sensitivity.watts[i])) budget.unjudged.push_back(sensitivity.hertz[i]);
  }
  const std::vector<double>& hertz = sensitivity.contents.empty() ? meter.hertz() : sensitivity.hertz;
  for (std::size_t i = nearest_to(sensitivity.hertz.front(), hertz);
       i <= nearest_to(sensitivity.hertz.back(), hertz); ++i) {
    std::array<double, 4> sums{};
    for (const ErrorMeter::ElementErrors& own : errors[i]) {
      sums[0] += own.energy;
      sums[1] += own.scheme;
      sums[2] += own.geometry;
      sums[3] += own.stray_power;
    }
    meter.space().ranks.sum(sums);
    const auto [energy, scheme, geometry, stray_power] = sums;
    const double omega = two_pi * hertz[i];
    const bool is_response = !sensitivity.watts.empty();
    const double watts =
        is_response ? std::abs(sensitivity.watts[nearest_to(hertz[i], sensitivity.hertz)]) : omega * energy;
    Entry& entry = budget.entries.emplace_back(Entry{hertz[i]});
    if (!(energy > 0 && watts > 0 && std::isfinite(watts))) continue;
    // Taking the damping out leaves the differences between its places.
    const double per_watt = (sensitivity.is_undamped ? 0.15 : 1) / (2 * watts);
    entry = {hertz[i], scheme / energy, geometry / energy, is_response ? omega * energy / watts : 0,
             per_watt * stray_power};

    // The frequencies with the largest errors count most.
    const double per_shift = error_per_shift(entry.dwell),
                 weight = per_shift * entry.shift() + entry.amplitude;
    for (std::size_t element = 0; element < indicators.size(); ++element) {
      const ErrorMeter::ElementErrors& own = errors[i][element];
      const double of_scheme = weight * (per_shift * own.scheme / energy + per_watt * own.stray_power);
      indicators[element].add({of_scheme, weight * per_shift * own.geometry / energy, own.decay * of_scheme});
    }
  }
  return budget;
}

void ErrorBudget::join(const ErrorBudget& other) {
  of_the_ports = std::max(of_the_ports, other.of_the_ports);
  std::erase_if(unjudged, [&](double hertz) { return std::ranges::count(other.unjudged, hertz) == 0; });
  for (auto more = other.entries.begin(); Entry & own : entries) {
    const double scheme = std::max(own.scheme, more->scheme);
    const double dwell =
        scheme > 0 ? std::max(own.dwell * own.scheme, more->dwell * more->scheme) / scheme : 0;
    own = {own.hertz, scheme, std::max(own.geometry, more->geometry), dwell,
           std::max(own.amplitude, more->amplitude)};
    ++more;
  }
}

ErrorBudget::Entry ErrorBudget::at(double hertz) const {
  const auto above = std::ranges::lower_bound(entries.begin(), entries.end() - 1, hertz, {}, &Entry::hertz);
  const auto below = above == entries.begin() ? above : above - 1;
  const double share =
      above == below ? 0 : std::min((hertz - below->hertz) / (above->hertz - below->hertz), 1.0);
  return {hertz, std::lerp(below->scheme, above->scheme, share),
          std::lerp(below->geometry, above->geometry, share), 0,
          std::lerp(below->amplitude, above->amplitude, share)};
}

}  // namespace curlew::simulation

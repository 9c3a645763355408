#include "monitors/monitor.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace curlew::monitors {

void SpectralReport::add_to(results::Json& summary) const {
  const auto or_null = [](const std::optional<double>& share) {
    return share ? results::Json(*share) : results::Json();
  };
  results::Json& entry = summary["results"][name] = {{"truncation_error", truncation_error},
                                                     {"power_balance", or_null(power_balance)},
                                                     {"numerical_loss", or_null(numerical_loss)},
                                                     {"reciprocity", or_null(reciprocity)},
                                                     {"passivity", or_null(passivity)}};
  for (const auto& [key, values] : series) entry[key] = values;
}

results::Dataset frames_dataset(const std::string& name, bool grows_during_the_run) {
  const auto note = [](const results::Dataset& result) {
    return std::vector<results::Figure>{fmt::format("The frames are in {}.pvd, for ParaView.", result.name)};
  };
  return {.name = name, .own_figures = note, .grows_during_the_run = grows_during_the_run};
}

std::optional<double> Subject::highest_frequency_present() const {
  return particles == nullptr ? em.highest_frequency() : std::nullopt;
}

}  // namespace curlew::monitors

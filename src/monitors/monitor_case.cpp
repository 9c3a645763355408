#include "monitors/monitor_case.hpp"

namespace curlew::monitors {

std::vector<config::Section> monitor_sections(const std::vector<MonitorType>& types) {
  return config::sections_of(
      {"monitor",
       "[[monitor]]",
       "",
       {{"name", "text", "The unique name of the monitor's files. By default, the monitor's type."}}},
      types);
}

MonitorRecipe read_monitor(const config::Table& table, const std::vector<MonitorType>& types,
                           MonitorContext context) {
  context.settings = {table.find("name").value_or(table["type"]).result_name(),
                      table.find_positive("every", quantity::time)};
  MonitorRecipe recipe = type_of(table, types).read(table, context);
  recipe.settings = context.settings;
  return recipe;
}

config::Key every_key(const std::string& left_out) {
  return {"every", "time",
          "The output interval, taken to the nearest step. The start and end are written too. By default, " +
              left_out + "."};
}

Band band_of_pulses(const em::EmSettings& em, const config::Value& asker, const std::string& remedy) {
  std::optional<Band> all;
  for (const em::SourceSettings& source : em.sources) {
    if (const auto* pulse = source.waveform.as<signal::Pulse>()) all = pulse->band.joined(all);
  }
  if (!all) asker.fail("no source has a band that it could take. " + remedy);
  return *all;
}

}  // namespace curlew::monitors

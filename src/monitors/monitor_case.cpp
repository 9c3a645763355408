#include "monitors/monitor_case.hpp"

#include <fmt/ranges.h>

namespace curlew::monitors {
namespace {

/// Joins the recipes of all turns. Their files add up, but a column's memory serves one turn after another.
MonitorRecipe in_every_turn(const std::vector<MonitorRecipe>& recipes) {
  const auto requirements = [recipes](const config::RunSize& size) {
    config::Requirements needs = recipes.front().requirements(size);
    for (const MonitorRecipe& later : std::span(recipes).subspan(1)) {
      const std::vector<config::ResultFile> files = later.requirements(size).results;
      needs.results.insert(needs.results.end(), files.begin(), files.end());
    }
    return needs;
  };
  return {requirements, [recipes](const Subject& subject) { return recipes.at(subject.turn).make(subject); }};
}

void check_periodic_cell(const config::Table& table, const std::vector<MonitorType>& types,
                         const em::EmSettings& em) {
  const auto holds = [&](const MonitorType& type) {
    return (em.incidence.theta == 0 || type.holds.at_an_angle) &&
           (!em.has_bloch_phase() || type.holds.with_a_phase);
  };
  if (holds(type_of(table, types))) return;
  std::vector<std::string> others;
  for (const MonitorType& type : types) {
    if (holds(type)) others.push_back(type.name);
  }
  table["type"].fail(fmt::format("a periodic cell {} takes only these monitors: {}.",
                                 em.has_bloch_phase()
                                     ? R"(with a "phase", unlike one with Floquet ports and a "theta",)"
                                     : "that is lit at an angle",
                                 fmt::join(others, ", ")));
}

void check_bunch(const config::Table& table, const std::vector<MonitorType>& types,
                 const em::EmSettings& em) {
  if (!em.bunch || type_of(table, types).holds.with_a_bunch) return;
  std::vector<std::string> others;
  for (const MonitorType& type : types) {
    if (type.holds.with_a_bunch) others.push_back(type.name);
  }
  table["type"].fail(
      fmt::format("a case with a wake's bunch takes only these monitors: {}.", fmt::join(others, ", ")));
}

}  // namespace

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
  const MonitorSettings settings{table.find("name").value_or(table["type"]).result_name(),
                                 table.find_positive("every", quantity::time)};
  check_periodic_cell(table, types, context.em);
  check_bunch(table, types, context.em);
  std::vector<MonitorRecipe> recipes;
  for (const std::string& suffix : context.em.turns.suffixes) {
    context.settings = {settings.name + suffix, settings.every};
    if (recipes.emplace_back(type_of(table, types).read(table, context)).across_turns) break;
  }
  MonitorRecipe recipe = recipes.size() == 1 ? recipes.front() : in_every_turn(recipes);
  recipe.settings = settings;
  return recipe;
}

void require_sole_drive(const config::Table& table, const em::EmSettings& em, const std::string& action) {
  if (em.sources.empty() && starts_at_zero(em.initial) && !em.bunch) return;
  table["type"].fail("this " + action +
                     ", and nothing else may drive the fields. Leave out [[source]], [initial] and any other "
                     "monitor that drives them.");
}

config::Key every_key(const std::string& left_out) {
  return {"every", "time",
          "The output interval, taken to the nearest step. The start and end are written too. By default, " +
              left_out + "."};
}

config::Key beta_key() { return {"beta", "number", "The particles' speed over that of light.", "1"}; }

double read_beta(const config::Table& table) {
  const double beta = table["beta"].number();
  if (!(beta > 0 && beta <= 1)) {
    table["beta"].fail("this is the speed over that of light, so it lies above 0, and is at most 1.");
  }
  return beta;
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

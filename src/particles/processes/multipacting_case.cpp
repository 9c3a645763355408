#include "config/range.hpp"
#include "particles/processes/birth_list.hpp"
#include "particles/processes/multipacting.hpp"
#include "particles/sources/surface_points.hpp"

namespace curlew::particles {
namespace {

void seed(const MultipactingSettings& study, const std::vector<GroupName>& surfaces, double energy,
          ParticleLoader& loader) {
  const double period = loader.ranks.make_together([&] { return period_of(study, loader.setup().applied); });
  std::vector<std::uint8_t> kinds;
  kinds.reserve(study.levels.size());
  for (const double level : study.levels) kinds.push_back(loader.add_kind_at(level));
  const auto start = [&](MeshParticle own, const Point& normal, std::vector<MeshParticle>& starts) {
    own.momentum = momentum_of(energy, electron_mass_ev) * normal;
    own.time = si::c0 * (study.start +
                         period * (static_cast<double>(own.id) + 0.5) / static_cast<double>(study.count));
    own.weight = 1;
    for (const std::uint8_t kind : kinds) {
      own.kind = kind;
      starts.push_back(own);
      own.id += study.count;
    }
  };
  spread_over(surfaces, std::nullopt, study.count, loader, start);
}

}  // namespace

std::vector<config::Key> multipacting_keys() {
  return {{"levels", "numbers, or a range", "The factors on the RF field, up to 200 of them."},
          {"frequency", "frequency", "That of the RF field. By default, that of the applied mode or map."},
          {"count", "integer", "About how many macroparticles each level keeps in flight.", "2000"},
          {"start", "time", "When the first electrons start, as once a source has filled a cavity.", "0"},
          {"periods", "integer", "How many RF periods the run lasts from then on, if it has no `end_time`.",
           "40"}};
}

MultipactingSettings read_multipacting(const config::Table& table) {
  constexpr Quantity a_factor{{}, "a factor", "no unit"};
  const MultipactingSettings study{table.find("name").value_or(table["type"]).result_name(),
                                   config::read_list_or_range(table["levels"], a_factor),
                                   table.find_positive("frequency", quantity::frequency),
                                   table["start"].quantity(quantity::time),
                                   static_cast<int>(table["periods"].integer(8, 500)),
                                   table["count"].integer(10, 100'000'000),
                                   table.origin()};
  if (constexpr std::size_t most = 200; study.levels.size() > most) {
    table["levels"].fail("there may be up to 200 levels.");
  }
  if (!(std::ranges::min(study.levels) > 0 && std::ranges::max(study.levels) < 1e30)) {
    table["levels"].fail("each level is a factor above 0.");
  }
  if (study.start < 0) table["start"].fail("the run begins at the time 0.");
  return study;
}

config::Requirements requirements_of(const MultipactingSettings& study) {
  return {.name = config::in_quotes(study.name),
          .results = {{study.name + ".csv"}, {study.name + "_walls.vtp"}}};
}

results::Dataset dataset_of(const MultipactingSettings& study) {
  return {.name = study.name,
          .axes = {{"level", "", {"level"}}},
          .variables = {{"growth rate", "1/s", {"growth_rate_per_s"}},
                        results::unplotted("", "gain_per_period"),
                        {"flight", "periods", {"periods_per_flight"}},
                        results::unplotted("", "order"),
                        results::unplotted("", "points"),
                        {"mean yield", "", {"yield"}},
                        {"mean impact energy", "eV", {"impact_energy_eV"}},
                        {"busiest place", "m", {"x_m", "y_m", "z_m"}}}};
}

double period_of(const MultipactingSettings& study, const AppliedFields& applied) {
  const double hertz = study.frequency.value_or(applied.highest_frequency());
  if (hertz > 0) return 1 / hertz;
  throw InputError(study.origin,
                   R"(no applied mode or map tells the RF field's frequency. Give "frequency".)");
}

ParticleSettings seeds_of(const MultipactingSettings& study, const std::vector<SecondaryWall>& walls) {
  if (walls.empty()) {
    throw InputError(study.origin,
                     R"(no wall releases electrons. Give a [[boundary]] its "secondary_emission".)");
  }
  std::vector<GroupName> surfaces;
  for (const SecondaryWall& wall : walls) {
    surfaces.insert(surfaces.end(), wall.surfaces.begin(), wall.surfaces.end());
  }
  return {.name = study.name,
          .species = *find_species("e-"),
          .source = {.count = study.count * std::ssize(study.levels),
                     .load = std::bind_front(seed, study, surfaces, walls.front().yield.emission_energy)},
          .origin = study.origin,
          .has_results = false};
}

}  // namespace curlew::particles

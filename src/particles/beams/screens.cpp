#include "particles/beams/screens.hpp"

#include <fmt/format.h>

#include "config/range.hpp"
#include "core/text.hpp"

namespace curlew::particles {
namespace {

std::array<double, 13> row_of(double z, const BeamMoments& sums) {
  if (sums.weight == 0) return {z, 0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, sums.count};
  const auto covariance = [&](double a, double b, double product) {
    return product / sums.weight - a / sums.weight * (b / sums.weight);
  };
  // Rounding may take a variance just below 0.
  const auto root = [](double square) { return square < 0 ? 0 : std::sqrt(square); };
  const auto spread = [&](double sum, double squares) { return root(covariance(sum, sum, squares)); };
  const auto emittance = [&](const BeamMoments::Plane& own) {
    return root(covariance(own.x, own.x, own.xx) * covariance(own.u, own.u, own.uu) -
                std::pow(covariance(own.x, own.u, own.xu), 2));
  };
  const auto& [x, y] = sums.planes;
  return {z,
          si::elementary_charge * sums.charge,
          spread(x.x, x.xx),
          spread(y.x, y.xx),
          emittance(x),
          emittance(y),
          sums.energy / sums.weight,
          spread(sums.energy, sums.energy_squared),
          x.x / sums.weight,
          y.x / sums.weight,
          sums.time / sums.weight / si::c0,
          spread(sums.time, sums.time_squared) / si::c0,
          sums.count};
}

}  // namespace

std::vector<config::Key> screens_keys() {
  return {{"z", "lengths, or a range", "Where the screens stand."},
          {"particles", "names", "The sets that they measure together. By default, all."}};
}

ScreensSettings read_screens(const config::Table& table, const std::vector<ParticleSettings>& sets) {
  if (std::ranges::none_of(sets, &ParticleSettings::has_results)) {
    table["type"].fail("the case has no [[particles]] to measure.");
  }
  ScreensSettings screens{table.find("name").value_or(table["type"]).result_name(),
                          config::read_list_or_range(table["z"], quantity::length)};
  std::ranges::sort(screens.z);
  screens.z.erase(std::unique(screens.z.begin(), screens.z.end()), screens.z.end());
  if (constexpr std::size_t most = 10'000; screens.z.size() > most) {
    table["z"].fail(fmt::format("there may be up to {} screens.", most));
  }
  std::vector<std::string> names(sets.size());
  std::ranges::transform(sets, names.begin(), &ParticleSettings::name);
  const auto chosen = table.find("particles");
  for (int set = 0; !chosen && set < std::ssize(sets); ++set) screens.sets.push_back(set);
  for (const config::Value& name : chosen ? chosen->list() : std::vector<config::Value>{}) {
    const auto found = std::ranges::find(names, name.text());
    if (found == names.end()) {
      name.fail(
          fmt::format("no particles have that name. The case has {}.", listed(enclosed(names, '"'), "and")));
    }
    screens.sets.push_back(static_cast<int>(found - names.begin()));
  }
  if (screens.sets.empty()) table["particles"].fail("the list is empty. Name some particles.");
  return screens;
}

config::Requirements requirements_of(const ScreensSettings& screens) {
  return {
      .name = config::in_quotes(screens.name), .results = {{screens.name + ".csv"}}, .is_comparable = true};
}

results::Dataset dataset_of(const ScreensSettings& screens) {
  return {.name = screens.name,
          .axes = {{"z", "m", {"z_m"}}},
          .variables = {{"charge", "C", {"charge_C"}},
                        {"rms size", "m", {"sigma_x_m", "sigma_y_m"}},
                        {"normalised emittance", "m", {"emittance_x_m", "emittance_y_m"}},
                        {"kinetic energy", "eV", {"kinetic_energy_eV"}},
                        {"energy spread", "eV", {"energy_spread_eV"}},
                        {.label = "centre", .unit = "m", .columns = {"x_m", "y_m"}, .is_compared = false},
                        results::unplotted("s", "time_s", true),
                        {"rms length", "s", {"sigma_t_s"}},
                        results::unplotted("", "particles")}};
}

std::optional<std::size_t> screen_at(double z, const ScreensSettings& screens, double tolerance) {
  const auto next = std::ranges::lower_bound(screens.z, z - tolerance);
  return next != screens.z.end() && *next <= z + tolerance
             ? std::optional<std::size_t>(next - screens.z.begin())
             : std::nullopt;
}

void write_screens(const ScreensSettings& screens, std::vector<BeamMoments> own,
                   const std::filesystem::path& folder, const parallel::Communicator& ranks, Log& log) {
  ranks.sum(numbers_in(own));
  if (std::ranges::all_of(own, [](const BeamMoments& each) { return each.count == 0; })) {
    log.warn(fmt::format(
        R"(monitor "{}": no particle has passed any screen. Check "z", length_unit and where the tracks end.)",
        screens.name));
  }
  ranks.on_root([&] {
    results::Dataset result = dataset_of(screens);
    results::ResultTable& table = result.start_values();
    for (std::size_t i = 0; i < own.size(); ++i) table.add_row(row_of(screens.z[i], own[i]));
    result.write_csv(folder);
  });
}

}  // namespace curlew::particles

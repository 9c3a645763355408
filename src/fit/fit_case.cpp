#include "fit/fit_case.hpp"

#include <fmt/format.h>

#include "core/constants.hpp"

namespace curlew::fit {
namespace {

results::Chart pull_chart(const results::ResultTable& table) {
  const std::vector<double> pulls = table.read({"pull"}, results::ResultTable::most_plotted_bytes)[0];
  if (pulls.empty()) return {};
  const auto count = static_cast<double>(pulls.size());
  double mean = 0, mean_square = 0;
  for (const double pull : pulls) {
    mean += pull / count;
    mean_square += pull * pull / count;
  }
  const results::Axis axis{"pull", "", -5, 5};
  const int bins = results::histogram_bins(pulls.size());
  results::Series normal{"normal, of width 1"};
  for (int i = -50; i <= 50; ++i) {
    normal.x.push_back(i / 10.0);
    normal.y.push_back(count * (axis.high - axis.low) / bins * std::exp(-i * i / 200.0) / std::sqrt(two_pi));
  }
  const std::string name =
      fmt::format("mean {:.2f}, width {:.2f}", mean, std::sqrt(mean_square - mean * mean));
  return {table.captioned("pulls"), axis, {"hits", ""}, {results::histogram(name, pulls, axis), normal}};
}

std::vector<results::Figure> figures_of_fit(const results::Dataset& result) {
  const auto table = result.table();
  const results::ResultTable::Columns tracks = table->read({"best", "chi2", "dof", "px_eV", "py_eV", "pz_eV"},
                                                           results::ResultTable::most_plotted_bytes);
  std::vector<double> chi2, momenta;
  for (std::size_t i = 0; i < tracks[0].size(); ++i) {
    if (tracks[0][i] != 1) continue;
    chi2.push_back(tracks[1][i] / tracks[2][i]);
    momenta.push_back(std::hypot(tracks[3][i], tracks[4][i], tracks[5][i]));
  }
  return {
      pull_chart(results::ResultTable(result.folder, result.name + "_residuals")),
      results::histogram_chart(table->captioned("χ² of the best hypothesis"), {"χ² / dof", "", 0, 2},
                               "tracks", chi2),
      results::histogram_chart(table->captioned("fitted momenta"), {"momentum", "eV/c"}, "tracks", momenta)};
}

}  // namespace

config::Section fit_section() {
  return {
      "fit",
      "[fit]",
      "",
      {{"name", "text", "The name of the fit's output files.", "\"fit\""},
       {"wires", "path", "A CSV file of straight wires."},
       {"hits", "path", "A CSV file of drift distances."},
       {"guesses", "path", "A CSV file with each track's estimated position, momentum and charge."},
       {"hypotheses", "species", "The masses to try, such as `e`, `mu`, `pi`, `K` and `p`.", "[\"pi\"]"}}};
}

particles::Species hypothesis_named(const std::string& name, const Origin& origin) {
  const particles::Species* const species = particles::find_species(name);
  if (species == nullptr) throw InputError(origin, particles::unknown_species(name));
  if (std::abs(species->charge) != 1) {
    throw InputError(origin, "a fit takes species whose charge is 1 or -1.");
  }
  return {name, species->charge, species->mass};
}

FitSettings read_fit(const config::Value& value) {
  const config::Table table(value, {"fit"});
  const auto file = [&](const std::string& key) {
    return io::InputFile{table[key].path(), table[key].origin()};
  };
  FitSettings fit{table["name"].result_name(), file("wires"), file("hits"), file("guesses"), {}};
  for (const config::Value& name : table["hypotheses"].list()) {
    fit.hypotheses.push_back(hypothesis_named(name.text(), name.origin()));
  }
  if (fit.hypotheses.empty()) table["hypotheses"].fail("the list is empty. Give at least one species.");
  return fit;
}

config::Requirements requirements_of(const FitSettings& fit) {
  return {config::in_quotes(fit.name), "fewer tracks", {{fit.name + ".csv"}, {fit.name + "_residuals.csv"}}};
}

results::Dataset dataset_of(const FitSettings& fit) {
  return {.name = fit.name, .own_figures = figures_of_fit, .index = {"track", "species"}};
}

}  // namespace curlew::fit

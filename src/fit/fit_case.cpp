#include "fit/fit_case.hpp"

#include <fmt/format.h>

#include "core/constants.hpp"
#include "io/columns/column_file.hpp"

namespace curlew::fit {
namespace {

results::Chart pull_chart(const results::ResultTable& table, const std::string& caption) {
  std::vector<double> pulls = table.read({"pull"}, results::ResultTable::most_plotted_bytes)[0];
  // Outliers would say nothing of the width.
  std::erase_if(pulls, [](double pull) { return !(std::abs(pull) < 5); });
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
  return {table.captioned(caption), axis, {"hits", ""}, {results::histogram(name, pulls, axis), normal}};
}

std::vector<results::Figure> figures_of_fit(const results::Dataset& result, bool has_wires, bool has_planes) {
  const auto table = result.table();
  const results::ResultTable::Columns tracks = table->read({"best", "chi2", "dof", "px_eV", "py_eV", "pz_eV"},
                                                           results::ResultTable::most_plotted_bytes);
  std::vector<double> chi2, momenta;
  for (std::size_t i = 0; i < tracks[0].size(); ++i) {
    if (tracks[0][i] != 1) continue;
    chi2.push_back(tracks[1][i] / tracks[2][i]);
    momenta.push_back(std::hypot(tracks[3][i], tracks[4][i], tracks[5][i]));
  }
  std::vector<results::Figure> figures;
  if (has_wires) figures.emplace_back(pull_chart({result.folder, wire_residuals(result.name)}, "pulls"));
  if (has_planes) {
    figures.emplace_back(pull_chart({result.folder, plane_residuals(result.name)}, "pulls on planes"));
  }
  figures.emplace_back(results::histogram_chart(table->captioned("χ² of the best hypothesis"),
                                                {"χ² / dof", "", 0, 2}, "tracks", chi2));
  figures.emplace_back(
      results::histogram_chart(table->captioned("fitted momenta"), {"momentum", "eV/c"}, "tracks", momenta));
  return figures;
}

}  // namespace

config::Section fit_section() {
  return {
      "fit",
      "[fit]",
      "Give `wires` and `hits`, or `planes` and `plane_hits`, or all four. Each is a table, in text or HDF5.",
      {{"name", "text", "The name of the fit's output files.", "\"fit\""},
       {"wires", "path", "Straight wires."},
       {"hits", "path", "Drift distances from the wires."},
       {"planes", "path", "Flat sensors of strips or pixels."},
       {"plane_hits", "path", "Positions on the planes."},
       {"guesses", "path", "Each track's estimated position, momentum and charge."},
       {"hypotheses", "species", "The masses to try, such as `e`, `mu`, `pi`, `K` and `p`.", "[\"pi\"]"},
       {"outliers", "true or false",
        "Whether to find wrong hits, and take their weight. By default, only if there is a "
        "`[[swim.material]]`."},
       {"format", "", "The format of the results' tables. By default, that of the hits.", "",
        io::table_format_names}}};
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
  FitSettings fit{.name = table["name"].result_name()};
  if (table.find("planes") || table.find("plane_hits")) fit.planes = {file("planes"), file("plane_hits")};
  if (table.find("wires") || table.find("hits") || !fit.planes) fit.wires = {file("wires"), file("hits")};
  fit.guesses = file("guesses");
  const std::optional<config::Value> format = table.find("format");
  fit.format = format ? static_cast<io::TableFormat>(format->choice())
                      : io::format_of_table((fit.wires ? fit.wires : fit.planes).value().hits.path);
  if (const auto outliers = table.find("outliers")) fit.outliers = outliers->flag();
  for (const config::Value& name : table["hypotheses"].list()) {
    fit.hypotheses.push_back(hypothesis_named(name.text(), name.origin()));
  }
  if (fit.hypotheses.empty()) table["hypotheses"].fail("the list is empty. Give at least one species.");
  return fit;
}

config::Requirements requirements_of(const FitSettings& fit) {
  config::Requirements needs{
      config::in_quotes(fit.name), "fewer tracks", {{io::table_file(fit.name, fit.format)}}};
  if (fit.wires) needs.results.push_back({io::table_file(wire_residuals(fit.name), fit.format)});
  if (fit.planes) needs.results.push_back({io::table_file(plane_residuals(fit.name), fit.format)});
  return needs;
}

results::Dataset dataset_of(const FitSettings& fit) {
  const auto figures = [has_wires = fit.wires.has_value(),
                        has_planes = fit.planes.has_value()](const results::Dataset& own) {
    return figures_of_fit(own, has_wires, has_planes);
  };
  return {.name = fit.name, .own_figures = figures, .index = {"track", "species"}};
}

}  // namespace curlew::fit

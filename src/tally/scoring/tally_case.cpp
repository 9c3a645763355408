#include "tally/scoring/tally_case.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "tally/particle_types.hpp"

namespace curlew::tally {
namespace {

std::vector<double> read_ascending(const config::Value& value, const Quantity& kind, std::size_t fewest) {
  std::vector<double> values;
  for (const config::Value& item : value.list()) {
    values.push_back(item.quantity(kind));
    if (kind.dimension == quantity::energy.dimension && values.back() < 0) {
      item.fail("an energy cannot be negative.");
    }
    if (values.size() > 1 && !(values.back() > values[values.size() - 2])) {
      item.fail("each must lie above the one before.");
    }
  }
  if (values.size() < fewest) value.fail(fmt::format("give at least {}.", fewest));
  return values;
}

GridEdges read_grid(const config::Value& value) {
  const config::Table table(value, {"tally.grid"});
  const bool has_edges = table.find("x") || table.find("y") || table.find("z");
  GridEdges edges;
  double cells = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (has_edges) {
      edges[axis] = read_ascending(table[{static_cast<char>('x' + axis)}], quantity::length, 2);
    } else {
      const double low = table["min"].point()[axis];
      const double high = table["max"].point()[axis];
      const std::int64_t count = table["cells"].three("whole numbers")[axis].integer(1, 10'000'000);
      for (std::int64_t i = 0; i <= count; ++i) {
        edges[axis].push_back(std::lerp(low, high, static_cast<double>(i) / static_cast<double>(count)));
        if (i > 0 && !(edges[axis][i] > edges[axis][i - 1])) {
          table["max"].fail("max must lie above min on every axis.");
        }
      }
    }
    cells *= static_cast<double>(edges[axis].size() - 1);
    if (edges[axis].back() - edges[axis].front() > 1e100) {
      value.fail("it is too large to have a volume. Bring its edges in.");
    }
  }
  if (cells > TallySettings::most_places) {
    value.fail(fmt::format("that makes {:.3g} cells, and a tally may have {:g}. Use fewer.", cells,
                           TallySettings::most_places));
  }
  return edges;
}

/// Returns the unit's size, and names the column.
double read_response_unit(const config::Value& value, std::string& column) {
  const std::string text = value.text();
  column = "response";
  if (has_unit_of(text, quantity::area)) return parse_unit(text, quantity::area, value.origin());
  const std::size_t gap = std::min(text.find_first_of(" *"), text.size());
  for (const auto& [name, si, size] : {std::tuple{"Sv", "Sv", 1.0}, {"Gy", "Gy", 1.0}, {"rem", "Sv", 0.01}}) {
    // Parse the SI prefix as that of a metre.
    const std::string prefix = text.substr(0, std::min(text.find(name), gap));
    if (prefix + name != text.substr(0, gap) || gap == text.size() ||
        !has_unit_of(prefix + "m", quantity::length)) {
      continue;
    }
    column = fmt::format("dose_{}", si);
    return size * parse_unit(prefix + "m", quantity::length, value.origin()) *
           parse_unit(trim(text.substr(gap + 1)), quantity::area, value.origin());
  }
  value.fail(R"(expected an area, or a dose in Sv, Gy or rem times an area, as in "pSv cm^2".)");
}

ResponseSettings read_response(const config::Table& table) {
  ResponseSettings response{
      read_ascending(table["energies"], quantity::energy, 1), {}, table["interpolation"].choice() == 0, {}};
  const double unit = read_response_unit(table["unit"], response.column);
  for (const config::Value& item : table["values"].list()) {
    response.values.push_back(unit * item.number());
    if (response.values.back() < 0) item.fail("a response cannot be negative.");
  }
  if (response.values.size() != response.energies.size()) {
    table["values"].fail(fmt::format("give one for each of the {} energies.", response.energies.size()));
  }
  if (response.is_logarithmic &&
      (response.energies[0] <= 0 || std::count(response.values.begin(), response.values.end(), 0) > 0)) {
    throw InputError(
        table.origin(),
        R"(0 has no logarithm. Set interpolation = "linear", or leave it out of the energies and values.)");
  }
  return response;
}

std::vector<std::string> read_particle_names(const config::Value& value,
                                             const std::vector<particles::ParticleSettings>& sets) {
  std::vector<std::string> known;
  known.reserve(sets.size());
  for (const particles::ParticleSettings& particles : sets) known.push_back(particles.name);
  std::vector<std::string> names;
  for (const config::Value& item : value.list()) {
    if (std::count(known.begin(), known.end(), item.text()) == 0) {
      item.fail(known.empty() ? "the case has no [[particles]]. Add them, or give \"tracks\"."
                              : fmt::format("no particles have that name. The case has {}.",
                                            listed(enclosed(known, '"'), "and")));
    }
    names.push_back(item.text());
  }
  if (names.empty()) value.fail("the list is empty. Name some particles.");
  return names;
}

std::vector<int> read_types(const config::Value& value) {
  std::vector<int> types;
  for (const config::Value& item : value.list()) {
    const std::optional<int> type =
        item.is_text() ? particle_type_of(item.text()) : item.integer(1, particle_type_count - 1);
    if (!type) item.fail(unknown_particle_type(item.text()));
    types.push_back(*type);
  }
  if (types.empty()) value.fail("the list is empty. Leave it out to count all.");
  return types;
}

}  // namespace

std::vector<config::Section> tally_sections() {
  const auto edges = [](const std::string& axis) {
    return config::Key{axis, "lengths", "The cells' edges along " + axis + ", ascending.",
                       "",   {},        {"min", "max", "cells"}};
  };
  return {
      {"tally",
       "[[tally]]",
       "Give `tracks` or `particles`, and `grid` or `mesh`. Without `grid` or `mesh`, the cells are the "
       "tetrahedra of the case's `[mesh]`.",
       {{"name", "text", "The name of the tally's output files.", "\"flux\""},
        {.name = "tracks", .kind = "path", .help = "A file of tracks.", .excludes = {"particles"}},
        {.name = "particles",
         .kind = "names",
         .help = "The sets of `[[particles]]` to score.",
         .excludes = {"tracks"}},
        {.name = "grid", .kind = "table", .help = "A rectilinear grid.", .excludes = {"mesh"}},
        {.name = "mesh",
         .kind = "path",
         .help = "A mesh, whose tetrahedra are the cells.",
         .excludes = {"grid"}},
        {"histories", "integer", "The number of histories that were run. By default, the number found."},
        {"species", "names or numbers",
         "The particles to score, such as `n` or `gamma`, or MCNP's numbers for them. By default, all."},
        {"energy_bins", "energies", "The bins' edges, ascending. Energies outside them do not count."},
        {"energy_unit", "unit", "The unit of the energies in `tracks`, if the file states none."},
        {"response", "table", "A function of energy that turns flux into dose, or into a rate."},
        {"errors", "true or false",
         "Whether to find statistical errors. Scoring is about twice as fast without.", "true"}}},
      {"tally.grid",
       "[[tally]] grid",
       "Give `min`, `max` and `cells`, or the edges `x`, `y` and `z`.",
       {{"min", "3 lengths", "The lowest corner."},
        {"max", "3 lengths", "The highest corner."},
        {"cells", "3 integers", "The number of cells along x, y and z."},
        edges("x"),
        edges("y"),
        edges("z")}},
      {"tally.response",
       "[[tally]] response",
       "Outside `energies`, the response keeps its first or last value.",
       {{"energies", "energies", "The energies of the table, ascending."},
        {"values", "numbers", "The response at each energy."},
        {"unit", "unit", "The unit of `values`: an area, or dose × area, such as `pSv cm^2` or `Gy m^2`.",
         "\"m^2\""},
        {"interpolation", "", "`log` is log-log, which is MCNP's default.", "\"log\"", {"log", "linear"}}}},
  };
}

TallySettings read_tally(const config::Value& value,
                         const std::vector<particles::ParticleSettings>& particles, bool has_mesh) {
  const config::Table table(value, {"tally"});
  TallySettings tally{
      .name = table["name"].result_name(), .has_errors = table["errors"].flag(), .origin = table.origin()};
  if (const auto names = table.find("particles")) {
    tally.particles = read_particle_names(*names, particles);
  } else {
    if (has_mesh) {
      table["tracks"].fail(
          R"(a file of tracks needs no [mesh]. Give it a case of its own, with the tally's "mesh" or "grid".)");
    }
    tally.tracks = {table["tracks"].path(), table.length_unit(), std::nullopt, table["tracks"].origin()};
    if (const auto unit = table.find("energy_unit")) {
      tally.tracks->energy_unit = parse_unit(unit->text(), quantity::energy, unit->origin());
    }
  }
  if (const auto mesh = table.find("mesh")) {
    tally.cells = mesh::MeshSettings{mesh::MeshFile{mesh->path(), table.length_unit()}, mesh->origin()};
  } else if (has_mesh && !table.find("grid")) {
    tally.cells = SolverCells{};
  } else {
    tally.cells = read_grid(table["grid"]);
  }
  if (const auto histories = table.find("histories")) {
    tally.histories = histories->integer(1, std::int64_t{1} << 53);
  }
  if (const auto species = table.find("species")) tally.types = read_types(*species);
  if (const auto bins = table.find("energy_bins")) {
    tally.energy_edges = read_ascending(*bins, quantity::energy, 2);
  }
  if (const auto response = table.find("response")) {
    tally.response = read_response({*response, {"tally.response"}});
  }
  return tally;
}

config::Requirements requirements_of(const TallySettings& tally, const config::RunSize& size) {
  double cells = std::holds_alternative<SolverCells>(tally.cells) ? size.elements : 0;
  const auto* const grid = std::get_if<GridEdges>(&tally.cells);
  if (grid != nullptr) {
    cells = 1;
    for (const std::vector<double>& edges : *grid) cells *= static_cast<double>(edges.size()) - 1;
  }
  const double bins = std::max(0.0, static_cast<double>(tally.energy_edges.size()) - 1);
  const double arrays = 2 * sizeof(double) * cells * (1 + bins);
  // Most cells of a large tally hold zeros, which are short.
  config::Requirements needs{config::in_quotes(tally.name),
                             "fewer cells or bins",
                             {{tally.name + ".csv", config::table_bytes(cells, 4)},
                              {tally.name + (grid != nullptr ? ".vtr" : ".vtu"), arrays}},
                             arrays};
  needs.is_comparable = true;
  if (bins > 0) needs.results.push_back({tally.spectrum_file(), config::table_bytes(cells * bins, 5)});
  return needs;
}

}  // namespace curlew::tally

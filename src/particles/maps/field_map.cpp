#include "particles/maps/field_map.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "particles/maps/axis_expansion.hpp"

namespace curlew::particles {
namespace {

bool any_of(const ThreeColumns& columns) { return columns != ThreeColumns{-1, -1, -1}; }

int axis_of(std::string_view name) {
  if (name == "x" || name == "r") return 0;
  if (name == "y" || name == "phi") return 1;
  return name == "z" ? 2 : -1;
}

/// Whether a name looks like a component of E or B. Names of magnitudes do not count.
bool starts_like_a_component(std::string_view name) {
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  return name.find_first_of("be") == 0 && !has("mod") && !has("norm") && !has("mag");
}

bool is_a_radial_component(std::string_view name) {
  return name == "er" || name == "br" || name == "ephi" || name == "bphi";
}

class Loader {
 public:
  Loader(const MapSettings& settings, MapTable table)
      : settings_(settings), table_(renamed(std::move(table))), columns_(table_) {
    if (!any_of(columns_.coordinates) || !(any_of(columns_.e) || any_of(columns_.b))) {
      fail(fmt::format(
          R"(the file does not say which of its {} columns hold the coordinates and the field. Name each, as in columns = ["x", "y", "z", "Bx", "By", "Bz"] or ["r", "z", "Er", "Ez"].)",
          table_.width()));
    }
    if ((columns_.h >= 0) && !settings.frequency) {
      fail(R"(the column H marks an RF mode, whose frequency is not in the file. Give "frequency".)");
    }
  }

  std::vector<FieldMap> load(Log& log) {
    const RowPlaces places(table_, columns_.coordinates);
    const ThreeColumns h{-1, columns_.h, -1};
    for (const int column : columns_.unread) {
      log.warn(fmt::format(
          R"({}: column {} is skipped, since "{}" is no component such as Bx, Br or Ephi. If it holds one, name it in "columns".)",
          table_.file, column + 1, excerpt(table_.columns[column].name)));
    }
    warn_of_missing_nodes(table_, places.missing_nodes({columns_.e, columns_.b, h}), log);
    std::vector<FieldMap> maps;
    if (is_of_the_axis()) {
      if (any_of(columns_.e)) {
        expand(places.grid_of(in_si(columns_.e, quantity::electric_field)), true, maps, log);
      }
      if (any_of(columns_.b)) {
        expand(places.grid_of(in_si(columns_.b, quantity::flux_density)), false, maps, log);
      }
      return maps;
    }
    if (settings_.radius) fail(R"("radius" is for a map that has only z, and Bz or Ez. Leave it out.)");
    if (any_of(columns_.e)) add(places.grid_of(in_si(columns_.e, quantity::electric_field)), true, 0, maps);
    if (any_of(columns_.b)) add(places.grid_of(in_si(columns_.b, quantity::flux_density)), false, 0, maps);
    if (any_of(h)) {
      table_.columns[columns_.h].factor *= si::mu0;
      add(places.grid_of(in_si(h, quantity::magnetic_field)), false, two_pi / 4, maps);  // -H sin ωt
    }
    if (maps.empty()) log.warn(table_.file + ": the field is 0 at every node.");
    return maps;
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const { throw InputError(settings_.origin, problem); }

  MapTable renamed(MapTable table) const {
    if (settings_.columns.empty()) return table;
    const auto given = std::ssize(settings_.columns);
    if (given > table.width() || (given < table.width() && table.columns.back().name.empty())) {
      fail(fmt::format(
          R"("columns" has {}, and the file has {} columns. Name each; one that is no coordinate or component is skipped.)",
          counted(given, "name", "names"), table.width()));
    }
    for (int i = 0; i < given; ++i) table.columns[i].name = settings_.columns[i];
    return table;
  }

  /// A column's unit, from the file or from the case. If both give one, they must agree.
  double unit_of(int column, const Quantity& kind, const std::optional<std::string>& given,
                 std::string_view key) const {
    const MapTable::Column& own = table_.columns[column];
    const bool is_given = given && has_unit_of(*given, kind);
    if (own.unit.empty() && !is_given) {
      fail(fmt::format(R"(the file states no unit for {}. Give "{}", such as {}.)", excerpt(own.name), key,
                       kind.some_units));
    }
    if (is_given && !own.unit.empty() && is_unit(own.unit) && !has_unit_of(own.unit, kind)) {
      fail(fmt::format(R"(the file has {} in {}, which is another kind of unit than {}. Check "columns".)",
                       excerpt(own.name), own.unit, *given));
    }
    if (is_given && has_unit_of(own.unit, kind) &&
        std::abs(parse_unit(own.unit, kind, {}) / parse_unit(*given, kind, {}) - 1) > 1e-12) {
      fail(fmt::format(R"(the file has {} in {}, but "{}" is {}. Leave that key out.)", excerpt(own.name),
                       own.unit, key, *given));
    }
    return parse_unit(is_given ? *given : own.unit, kind,
                      Origin{fmt::format("{}: the column {}", table_.file, excerpt(own.name))});
  }

  ThreeColumns in_si(const ThreeColumns& components, const Quantity& kind) {
    for (const int column : components) {
      if (column >= 0) {
        table_.columns[column].factor *=
            settings_.scale * unit_of(column, kind, settings_.field_unit, "field_unit");
      }
    }
    return components;
  }

  bool is_cylindrical(const MapGrid& grid) const {
    const auto varies = [&](int axis) { return grid.axes[axis].size() > 1; };
    const bool is_flat = !(varies(0) && varies(1) && varies(2));
    std::optional<MapSymmetry> symmetry = settings_.symmetry ? settings_.symmetry : table_.symmetry;
    if (columns_.has_radius && symmetry.value_or(MapSymmetry::cylindrical) != MapSymmetry::cylindrical) {
      fail(R"(a map over r is cylindrical. Leave "symmetry" out.)");
    }
    if (columns_.has_radius) symmetry = MapSymmetry::cylindrical;
    if (symmetry == MapSymmetry::cylindrical && !(varies(0) && !varies(1) && varies(2))) {
      fail("a cylindrical map must vary along r (or x) and z, and along nothing else.");
    }
    if (symmetry == MapSymmetry::planar && !is_flat) {
      fail(R"(this map varies along all three axes, so it is not planar. Leave "symmetry" out.)");
    }
    if (symmetry.value_or(MapSymmetry::none) == MapSymmetry::none && is_flat) {
      fail(
          R"(the map is flat, and does not say how it fills space. Give symmetry = "cylindrical", to turn it about z, or "planar", to keep it the same along the missing axis.)");
    }
    if (columns_.has_radial_field && symmetry != MapSymmetry::cylindrical) {
      fail(
          "only a cylindrical map has components along r and phi. Export this one with those along x and y.");
    }
    return symmetry == MapSymmetry::cylindrical;
  }

  /// A component may lack a column only if the format, the symmetry or the case implies that it is 0.
  void require_all_components(bool is_electric, bool turns, const MapGrid& grid) const {
    const bool is_defined_by_the_format = table_.format == "G4beamline" ||
                                          table_.format == "Poisson Superfish SF7" ||
                                          table_.format == "Opera or Geant4 table";
    const bool is_flat = std::ranges::any_of(grid.axes, [](const auto& nodes) { return nodes.size() == 1; });
    if (is_defined_by_the_format || !settings_.columns.empty() || (is_flat && !turns)) return;
    const ThreeColumns& own = is_electric ? columns_.e : columns_.b;
    // In a cylindrical map, the φ component and the r-z pair are each a complete field.
    if (!any_of(own) || (turns && (own[0] < 0) == (own[2] < 0))) return;
    for (int axis = 0; axis < 3; ++axis) {
      if (own[axis] >= 0 || (turns && axis == 1)) continue;
      fail(fmt::format(
          R"(the file has no column for {}{}. Export that too. If it is 0, or has another name, say so by naming the file's {} columns in "columns".)",
          is_electric ? 'E' : 'B', columns_.has_radius && axis == 0 ? 'r' : "xyz"[axis], table_.width()));
    }
  }

  void carry_across_axis(MapGrid& grid) const {
    std::vector<double>& radii = grid.axes[0];
    const auto behind =
        std::lower_bound(radii.begin(), radii.end(), -1e-3 * (radii[1] - radii[0])) - radii.begin();
    radii.erase(radii.begin(), radii.begin() + behind);
    grid.values.erase(grid.values.begin(), grid.values.begin() + behind * std::ssize(grid.axes[2]));
    if (radii.size() < 2) fail("a cylindrical map needs nodes where r (or x) is above 0.");
    grid.unfold(0, 0, {true, true, false}, settings_.origin);
  }

  bool is_of_the_axis() const {
    const auto has_only_z = [](const ThreeColumns& own) { return own[0] < 0 && own[1] < 0; };
    return has_only_z(columns_.coordinates) && has_only_z(columns_.e) && has_only_z(columns_.b) &&
           columns_.h < 0 &&
           settings_.symmetry.value_or(table_.symmetry.value_or(MapSymmetry::cylindrical)) ==
               MapSymmetry::cylindrical;
  }

  void expand(MapGrid axis, bool is_electric, std::vector<FieldMap>& maps, Log& log) const {
    for (const MapMirror& mirror : settings_.mirrors) {
      if (mirror.axis != 2) fail("a cylindrical map can have a mirror only across z.");
      axis.unfold(2, mirror.position, is_electric ? mirror.flips_e : mirror.flips_b, settings_.origin);
    }
    if (std::ssize(axis.axes[2]) < AxisExpansion::least_nodes || axis.has_gaps()) {
      fail(fmt::format("a map of the axis needs a number at each of at least {} nodes.",
                       AxisExpansion::least_nodes));
    }
    const double unit =
        unit_of(columns_.coordinates[2], quantity::length, settings_.coordinate_unit, "coordinate_unit");
    for (double& node : axis.axes[2]) node *= unit;
    const double hertz = settings_.frequency.value_or(0);
    AxisExpansion fields(axis, two_pi * hertz / si::c0, settings_.radius);
    log.info(fmt::format("{}: the field on the axis is expanded to a radius of {}", table_.file,
                         format_quantity(fields.radius, "m")));
    const auto add_map = [&](MapGrid& grid, bool is_e, double lead) {
      carry_across_axis(grid);
      maps.push_back({std::move(grid), is_e, true, true, settings_.offset, settings_.rotation, hertz,
                      settings_.phase + lead, settings_.origin, fields.radius});
    };
    add_map(fields.own, is_electric, 0);
    for (Point& value : fields.circling.values) value = (is_electric ? 1 / si::c0 : -si::c0) * value;
    if (hertz > 0) add_map(fields.circling, !is_electric, two_pi / 4);
  }

  void add(MapGrid grid, bool is_electric, double phase, std::vector<FieldMap>& maps) const {
    const bool turns = is_cylindrical(grid);
    require_all_components(is_electric, turns, grid);
    if (!table_.mirrors.empty() && !settings_.mirrors.empty()) {
      fail(R"(the file states its own mirrors. Leave "mirror" out.)");
    }
    for (const MapMirror& mirror : table_.mirrors.empty() ? settings_.mirrors : table_.mirrors) {
      if (turns && mirror.axis != 2) fail("a cylindrical map can have a mirror only across z.");
      grid.unfold(mirror.axis, mirror.position, is_electric ? mirror.flips_e : mirror.flips_b,
                  settings_.origin);
    }
    if (turns) carry_across_axis(grid);
    for (int axis = 0; axis < 3; ++axis) {
      if (columns_.coordinates[axis] < 0) continue;
      const double unit =
          unit_of(columns_.coordinates[axis], quantity::length, settings_.coordinate_unit, "coordinate_unit");
      for (double& node : grid.axes[axis]) node *= unit;
    }
    if (std::ranges::all_of(grid.values, [](const Point& value) { return value == Point{}; })) return;
    maps.push_back({std::move(grid), is_electric, turns, settings_.is_cubic, settings_.offset,
                    settings_.rotation, settings_.frequency.value_or(0), settings_.phase + phase,
                    settings_.origin});
  }

  const MapSettings& settings_;
  MapTable table_;
  MapColumns columns_;
};

}  // namespace

MapColumns::MapColumns(const MapTable& table) {
  for (int column = 0; column < table.width(); ++column) {
    std::string name = lower_case(table.columns[column].name);
    if (name.starts_with("rb") || name.starts_with("re")) name.erase(0, 1);
    const bool is_component = name.size() > 1 && (name[0] == 'e' || name[0] == 'b');
    const int axis = axis_of(is_component ? name.substr(1) : name);
    if (name == "h") h = column;
    if (axis < 0 || name == "phi") {
      if (starts_like_a_component(name)) unread.push_back(column);
      continue;
    }
    has_radial_field = has_radial_field || is_a_radial_component(name);
    int& place = (!is_component ? coordinates : name[0] == 'e' ? e : b)[axis];
    if (place >= 0) {
      throw InputError(Origin{table.file},
                       fmt::format(R"(two columns stand for {}. Rename one with "columns".)", name));
    }
    place = column;
    has_radius = has_radius || name == "r";
  }
}

void warn_of_missing_nodes(const MapTable& table, std::int64_t missing, Log& log) {
  if (missing == 0) return;
  log.warn(fmt::format(
      "{}: {} missing or NaN. {}", table.file, counted(missing, "node is", "nodes are"),
      table.axes.empty() ? "No track may enter their cells." : "In this format, those without a row are 0."));
}

std::vector<FieldMap> load_field_maps(const MapSettings& settings, Log& log) {
  MapTable table = read_map(settings.file, settings.origin);
  for (const std::string& note : table.notes) log.info(fmt::format("{}: {}", table.file, note));
  return Loader(settings, std::move(table)).load(log);
}

}  // namespace curlew::particles

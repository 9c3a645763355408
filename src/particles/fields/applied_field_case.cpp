#include "particles/fields/applied_field_case.hpp"

namespace curlew::particles {
namespace {

/// Rodrigues' formula.
Tensor read_rotation(const config::Table& table) {
  const Vec3<double> axis = table["axis"].direction();
  const double angle = table["angle"].quantity(quantity::angle);
  const auto turned = [&](const Vec3<double>& v) {
    return std::cos(angle) * v + std::sin(angle) * cross(axis, v) +
           (1 - std::cos(angle)) * dot(axis, v) * axis;
  };
  return transposed(Tensor{turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1})});
}

std::vector<MapMirror> read_mirrors(const config::Table& table) {
  std::vector<MapMirror> mirrors;
  for (int axis = 0; axis < 3; ++axis) {
    const auto kind = table.find({static_cast<char>('x' + axis)});
    if (!kind) continue;
    const bool crosses = kind->choice() == 1;
    std::array flips{crosses, crosses, crosses};
    flips[axis] = !crosses;
    mirrors.push_back({axis, 0, flips, flips});
  }
  return mirrors;
}

MapSettings read_map(const config::Table& table) {
  MapSettings map{.file = table["file"].path(),
                  .is_cubic = table["interpolation"].choice() == 1,
                  .scale = table["scale"].number(),
                  .offset = table["offset"].point(),
                  .phase = table["phase"].quantity(quantity::angle),
                  .origin = table["file"].origin()};
  if (const auto columns = table.find("columns")) {
    for (const config::Value& column : columns->list()) map.columns.push_back(column.text());
  }
  if (const auto unit = table.find("coordinate_unit")) {
    parse_unit(map.coordinate_unit.emplace(unit->text()), quantity::length, unit->origin());
  }
  if (const auto unit = table.find("field_unit")) {
    if (!has_unit_of(map.field_unit.emplace(unit->text()), quantity::electric_field) &&
        !has_unit_of(unit->text(), quantity::flux_density)) {
      unit->fail("expected a unit for B, such as T or G, or for E, such as V/m or kV/cm.");
    }
  }
  if (const auto symmetry = table.find("symmetry")) {
    map.symmetry = static_cast<MapSymmetry>(symmetry->choice());
  }
  if (const auto mirror = table.find("mirror")) {
    map.mirrors = read_mirrors({*mirror, {"applied_field.mirror"}});
  }
  if (const auto rotation = table.find("rotation")) {
    map.rotation = read_rotation({*rotation, {"applied_field.rotation"}});
  }
  map.frequency = table.find_positive("frequency", quantity::frequency);
  if (!map.frequency) table.refuse_any({"phase", "crest"}, R"(a phase needs a "frequency".)");
  map.counts_from_the_crest = table["crest"].flag();
  if (map.counts_from_the_crest) map.phase = table["phase"].angle();
  map.radius = table.find_positive("radius", quantity::length);
  return map;
}

ModeSettings read_mode(const config::Table& table) {
  ModeSettings mode{.file = table["mode"].path(),
                    .scale = table["scale"].number(),
                    .phase = table["phase"].quantity(quantity::angle),
                    .offset = table["offset"].point(),
                    .origin = table["mode"].origin()};
  mode.frequency = table.find_positive("frequency", quantity::frequency);
  mode.counts_from_the_crest = table["crest"].flag();
  if (mode.counts_from_the_crest) mode.phase = table["phase"].angle();
  mode.stored_energy = table.find_positive("stored_energy", quantity::stored_energy);
  if (const auto at = table.find("at")) mode.at = at->point();
  if (mode.at || table.find("amplitude")) {
    mode.amplitude = table["amplitude"].quantity(quantity::electric_field);
  }
  return mode;
}

}  // namespace

std::vector<config::Section> applied_field_sections() {
  const auto mirror = [](const std::string& axis) {
    return config::Key{axis,
                       "",
                       "Whether the field lies in the plane " + axis + " = 0, or crosses it at right angles.",
                       "",
                       {"parallel", "perpendicular"}};
  };
  return {
      {"applied_field",
       "[[applied_field]]",
       "Give formulas for `E` and `B`; or a map's `file` with the keys below it; or a saved `mode`, with "
       "`frequency`, `stored_energy` or `amplitude`, `at`, `scale`, `phase`, `crest` and `offset`.",
       {{.name = "E", .kind = "3 formulas", .help = "The electric field, in V/m.", .excludes = {"file"}},
        {.name = "B", .kind = "3 formulas", .help = "The magnetic flux density, in T.", .excludes = {"file"}},
        {.name = "file", .kind = "path", .help = "A field map.", .excludes = {"E", "B"}},
        {"columns", "names",
         "Names the map's columns, such as `x`, `r`, `Bx`, `Br`, `Bphi` or `Ez`. Other names are skipped."},
        {"coordinate_unit", "unit", "The unit of the map's coordinates, if its file states none."},
        {"field_unit", "unit", "The unit of the map's field, if its file states none."},
        {"symmetry", "", "How a 1-D or 2-D map is extended to 3-D.", "", map_symmetry_names},
        {"mirror", "table", "Planes of symmetry of the map."},
        {"interpolation", "", "Uses 2 or 4 map nodes per axis.", "\"linear\"", {"linear", "cubic"}},
        {"scale", "number", "Multiplies the field.", "1"},
        {"rotation", "table", "Turns the map about its origin, before it is moved."},
        {"offset", "3 lengths", "Moves the map or the mode by this vector.", "[0, 0, 0]"},
        {"frequency", "frequency",
         "Multiplies a map by cos(2πft + `phase`), or chooses among a file's modes."},
        {"phase", "angle", "The RF phase of the map or the mode, in radians or with a unit.", "0"},
        {"crest", "true or false",
         "Counts `phase` from the crest, at which the mean particle of the first set gains the most energy.",
         "false"},
        {"radius", "length",
         "How far a map of Bz(z) or Ez(z) alone is expanded from the axis. By default, as far as the series "
         "holds."},
        {.name = "mode",
         .kind = "path",
         .help = "The `.pvd` file of a `resonances` or a `spectrum` monitor.",
         .excludes = {"E", "B", "file", "columns", "coordinate_unit", "field_unit", "symmetry", "mirror",
                      "interpolation", "rotation", "radius"}},
        {.name = "stored_energy",
         .kind = "energy, in J",
         .help = "Scales a `resonances` mode to this energy. E peaks at t = 0 if `phase` is 0.",
         .excludes = {"amplitude", "at"}},
        {"amplitude", "electric field",
         "Scales the mode to this peak E, reached at t = 0 if `phase` is 0. By default it stays as saved."},
        {"at", "3 lengths", "Where E has that `amplitude`. By default, where E is strongest."}}},
      {"applied_field.mirror", "[[applied_field]] mirror", "", {mirror("x"), mirror("y"), mirror("z")}},
      {"applied_field.rotation",
       "[[applied_field]] rotation",
       "",
       {{"axis", "3 numbers", "The axis of rotation, of any length."},
        {"angle", "angle", "The right-handed angle of rotation, in radians or with a unit."}}},
  };
}

AppliedFieldSettings read_applied_field(const config::Value& value) {
  const config::Table table(value, {"applied_field"});
  if (table.find("mode")) return read_mode(table);
  table.refuse_any({"amplitude", "at", "stored_energy"}, R"(only a "mode" takes this key.)");
  if (!table.find("E") && !table.find("B")) return read_map(table);
  const std::vector<config::Section> sections = applied_field_sections();
  for (const config::Key& key : sections.front().keys) {
    if (key.name != "E" && key.name != "B" && table.find(key.name)) {
      table[key.name].fail("only a map takes this key. Put it into the formulas.");
    }
  }
  FormulaFields formulas;
  if (const auto e = table.find("E")) formulas.E = e->three_formulas(quantity::electric_field);
  if (const auto b = table.find("B")) formulas.B = b->three_formulas(quantity::flux_density);
  return formulas;
}

}  // namespace curlew::particles

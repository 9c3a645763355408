#include "mesh/shapes/shape_case.hpp"

#include <fmt/format.h>

#include <map>

#include "core/text.hpp"
#include "mesh/shapes/outline.hpp"

namespace curlew::mesh::model {
namespace {

/// OpenCASCADE cannot turn a corner that lies on the axis between two others there.
Revolution without_idle_points(const Revolution& given) {
  const auto& [points, is_on_arc] = given.outline;
  const std::size_t count = points.size();
  const auto is_on_axis = [&](std::size_t i) {
    const Point way = points[i % count] - given.base;
    return !is_on_arc[i % count] && norm(cross(way, given.axis)) <= 1e-12 * norm(way);
  };
  Revolution result{{}, given.base, given.axis};
  for (std::size_t i = 0; i < count; ++i) {
    if (is_on_axis(i + count - 1) && is_on_axis(i) && is_on_axis(i + 1)) continue;
    result.outline.points.push_back(points[i]);
    result.outline.is_on_arc.push_back(is_on_arc[i]);
  }
  return result;
}

struct ShapeReader {
  const std::string& name;
  const Lengths& lengths;

  [[noreturn]] void refuse(const config::Value& value, const std::string& problem) const {
    value.fail(fmt::format("\"{}\" cannot be built: {}.", excerpt(name), problem));
  }

  Point nonzero(const config::Value& value) const {
    const Point vector = lengths.point(value);
    if (norm(vector) == 0) refuse(value, "this has no length");
    return vector;
  }

  Block block(const config::Table& table, int flat_axes) const {
    Bounds bounds{lengths.point(table["min"]), lengths.point(table["max"])};
    int flat = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double extent = bounds.max[axis] - bounds.min[axis];
      const bool is_flat = std::abs(extent) <= 1e-12 * norm(bounds.max - bounds.min);
      if (is_flat) bounds.max[axis] = bounds.min[axis];
      if (is_flat ? ++flat <= flat_axes : extent > 0) continue;
      refuse(table["max"],
             fmt::format("along {} it goes from {} to {}, and max must lie above min", "xyz"[axis],
                         lengths.shown(bounds.min[axis]), lengths.shown(bounds.max[axis])));
    }
    if (flat < flat_axes) {
      refuse(table["max"],
             "min and max of a rectangle must agree along one axis. Give a slanted one as a polygon");
    }
    return {bounds};
  }

  Outline outline(const config::Value& list, const config::Table& owner, const auto& read_point) const {
    constexpr std::size_t most_points = 10'000;
    const std::vector<config::Value> items = list.list();
    if (items.size() < 3 || items.size() > most_points) refuse(list, "an outline has 3 to 10,000 points");
    Outline own{std::vector<Point>(items.size())};
    std::ranges::transform(items, own.points.begin(), read_point);
    if (own.points.back() == own.points.front()) own.points.pop_back();
    own.is_on_arc.resize(own.points.size());
    if (const auto arcs = owner.find("arcs")) {
      for (const config::Value& each : arcs->list()) {
        own.is_on_arc[each.integer(1, std::ssize(own.points)) - 1] = true;
      }
    }
    if (const std::optional<std::string> flaw = flaw_of(own)) refuse(list, *flaw);
    return own;
  }

  Outline polygon(const config::Table& owner) const {
    return outline(owner["polygon"], owner, [&](const config::Value& item) { return lengths.point(item); });
  }

  Extrusion extrusion(const config::Table& table) const {
    Extrusion own{polygon(table), nonzero(table["along"])};
    const Point area = area_vector_of(traced(own.outline));
    if (std::abs(dot(area, own.along)) < 1e-9 * norm(area) * norm(own.along)) {
      refuse(table["along"], "this lies in the polygon's plane");
    }
    return own;
  }

  Revolution revolution(const config::Table& table) const {
    const Point base = lengths.point(table["base"]), axis = table["axis"].direction();
    const Point aside = std::abs(axis.x) < 0.9 ? Point{1, 0, 0} : Point{0, 1, 0};
    const Point radial = 1 / norm(cross(axis, aside)) * cross(cross(axis, aside), axis);
    const auto read_point = [&](const config::Value& item) {
      const std::vector<config::Value> pair = item.list();
      if (pair.size() != 2) item.fail("expected a radius and a height, as in [r, z].");
      if (lengths(pair[0]) < 0) {
        refuse(item, fmt::format("this radius comes to {}", lengths.shown(lengths(pair[0]))));
      }
      return base + lengths(pair[0]) * radial + lengths(pair[1]) * axis;
    };
    return without_idle_points({outline(table["profile"], table, read_point), base, axis});
  }

  CadFile file(const config::Table& part) const {
    using enum CadFile::Format;
    static const std::map<std::string, CadFile::Format> formats{
        {".step", step}, {".stp", step}, {".iges", iges}, {".igs", iges}, {".brep", brep}, {".stl", stl}};
    const config::Value value = part["file"];
    const auto format = formats.find(lower_case(value.path().extension().string()));
    if (format == formats.end()) {
      value.fail("expected a file that ends in .step, .stp, .iges, .igs, .brep or .stl.");
    }
    CadFile own{
        {value.path(), value.origin()}, format->second, part.length_unit(), lengths.point(part["offset"])};
    if (own.format == step || own.format == iges) {
      part.refuse_any({"unit"}, "a STEP or IGES file states its own unit. Leave this out.");
      own.unit = 1e-3;  // OpenCASCADE converts these to millimetres
    } else if (const auto unit = part.find("unit")) {
      own.unit = parse_unit(unit->text(), quantity::length, unit->origin());
    }
    return own;
  }
};

config::Key arcs_key() {
  return {
      "arcs", "integers",
      "Points of the outline, counted from 1, through which a circular arc runs from the point before to the "
      "point after."};
}

}  // namespace

std::vector<config::Key> shape_keys(bool of_a_solid) {
  std::vector<config::Key> keys;
  if (of_a_solid) {
    keys = {{"box", "table", "A box along the axes."},
            {"cylinder", "table", "A cylinder."},
            {"sphere", "table", "A sphere."},
            {"extrude", "table", "A polygon, drawn out along a line."},
            {"revolve", "table", "A profile, turned about an axis."}};
  } else {
    keys = {{"rectangle", "table", "A rectangle along the axes."},
            {"polygon", "points", "The corners of a flat polygon."},
            {"disk", "table", "A circular disk."}};
  }
  keys.push_back({"file", "path", "A STEP, BREP, IGES or STL file."});
  for (config::Key& key : keys) {
    for (const config::Key& rival : keys) {
      if (&rival != &key) key.excludes.push_back(rival.name);
    }
  }
  if (!of_a_solid) keys.push_back(arcs_key());
  keys.push_back({"unit", "unit", "The unit of a BREP or STL file. By default, `length_unit`."});
  keys.push_back({"offset", "3 lengths", "Moves the content of a file.", "[0, 0, 0]"});
  return keys;
}

std::vector<config::Section> shape_sections() {
  const std::vector<config::Key> corners{{"min", "3 lengths", "The lowest corner."},
                                         {"max", "3 lengths", "The highest corner."}};
  const config::Key centre{"center", "3 lengths", "The centre.", "[0, 0, 0]"},
      radius{"radius", "length", "The radius."};
  return {
      {"model.solid.box", "[[model.solid]] box", "", corners},
      {"model.solid.cylinder",
       "[[model.solid]] cylinder",
       "",
       {{"base", "3 lengths", "The centre of one end.", "[0, 0, 0]"},
        {"axis", "3 lengths", "The way from there to the other end."},
        radius}},
      {"model.solid.sphere", "[[model.solid]] sphere", "", {centre, radius}},
      {"model.solid.extrude",
       "[[model.solid]] extrude",
       "",
       {{"polygon", "points", "The corners of one end, which is flat."},
        arcs_key(),
        {"along", "3 lengths", "The way from there to the other end."}}},
      {"model.solid.revolve",
       "[[model.solid]] revolve",
       "",
       {{"profile", "pairs of lengths", "The corners of a closed outline, each as a radius and a height."},
        arcs_key(),
        {"base", "3 lengths", "The point of the axis at height 0.", "[0, 0, 0]"},
        {"axis", "3 numbers", "The axis's direction.", "[0, 0, 1]"}}},
      {"model.sheet.rectangle", "[[model.sheet]] rectangle", "The corners agree along one axis.", corners},
      {"model.sheet.disk",
       "[[model.sheet]] disk",
       "",
       {centre, {"normal", "3 numbers", "The direction across the disk.", "[0, 0, 1]"}, radius}}};
}

Shape read_shape(const config::Table& part, bool is_solid, const std::string& name, const Lengths& lengths) {
  const ShapeReader read{name, lengths};
  if (!part.find("polygon")) part.refuse_any({"arcs"}, "this goes with a polygon. Leave it out.");
  if (part.find("file")) return read.file(part);
  part.refuse_any({"unit", "offset"}, "this goes with a file. Leave it out.");
  if (part.find("polygon")) return read.polygon(part);

  const auto table_of = [&](const std::string& key) {
    return config::Table(part[key], {(is_solid ? "model.solid." : "model.sheet.") + key});
  };
  if (part.find("extrude")) return read.extrusion(table_of("extrude"));
  if (part.find("revolve")) return read.revolution(table_of("revolve"));
  if (part.find("cylinder")) {
    const config::Table table = table_of("cylinder");
    return Cylinder{lengths.point(table["base"]), read.nonzero(table["axis"]),
                    lengths.positive(table["radius"], name)};
  }
  if (part.find("sphere")) {
    const config::Table table = table_of("sphere");
    return Sphere{lengths.point(table["center"]), lengths.positive(table["radius"], name)};
  }
  if (part.find("disk")) {
    const config::Table table = table_of("disk");
    return Disk{lengths.point(table["center"]), table["normal"].direction(),
                lengths.positive(table["radius"], name)};
  }
  return is_solid ? read.block(table_of("box"), 0) : read.block(table_of("rectangle"), 1);
}

}  // namespace curlew::mesh::model

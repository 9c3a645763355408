#include "mesh/shapes/model_case.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "mesh/shapes/shape_case.hpp"

namespace curlew::mesh::model {
namespace {

/// `all` is what true stands for.
Sides read_sides(const config::Value& value, const Sides& all) {
  if (!value.is_list() && !value.is_text()) return value.flag() ? all : Sides{};
  Sides sides{};
  for (const config::Value& item : value.list()) {
    const auto found = std::ranges::find(side_names, lower_case(item.text()));
    if (found == side_names.end()) {
      item.fail(
          fmt::format("expected true, false, or sides from {}.", listed(enclosed(side_names, '"'), "and")));
    }
    sides.at(found - side_names.begin()) = true;
  }
  return sides;
}

std::string read_name(const config::Value& value, const ModelSettings& model) {
  std::string name = value.text();
  if (constexpr std::size_t longest = 200; trim(name).empty() || name.size() > longest) {
    value.fail("a name has 1 to 200 bytes.");
  }
  std::vector<std::string> taken = side_names;
  if (model.is_open()) taken.insert(taken.end(), {background_name, pml_name, huygens_name});
  if (std::ranges::count(taken, lower_case(name)) > 0) {
    value.fail("curlew gives this name to a part of its own. Choose another.");
  }
  return name;
}

/// A slab goes on along its two longer axes.
Sides read_endless(const config::Value& value, const Part& part, const Sides& open) {
  const auto* const block = std::get_if<Block>(&part.shape);
  if (block == nullptr) value.fail("only a box or a rectangle can be endless.");
  const Point extent = block->bounds.max - block->bounds.min;
  const int thinnest = extent.z <= std::min(extent.x, extent.y) ? 2 : extent.y <= extent.x ? 1 : 0;
  Sides along = open;
  along.at(2L * thinnest) = along.at(2L * thinnest + 1) = false;
  if (along == Sides{} && !value.is_list() && !value.is_text() && value.flag()) {
    value.fail(R"(the model has no open side along this part. Give "open" under [model].)");
  }
  const Sides sides = read_sides(value, along);
  for (int side = 0; side < side_count; ++side) {
    if (sides[side] && (!open[side] || extent[side / 2] == 0)) {
      value.fail(fmt::format("a part can go on only through open sides that lie along it, and {} is none.",
                             side_names[side]));
    }
  }
  return sides;
}

Part read_part(const config::Value& value, bool is_solid, const ModelSettings& model,
               const Lengths& lengths) {
  const config::Table table(value, {is_solid ? "model.solid" : "model.sheet"});
  const std::string name = read_name(table["name"], model);
  Part part{name, table.origin(), is_solid, read_shape(table, is_solid, name, lengths)};
  if (const auto endless = table.find("endless")) part.endless = read_endless(*endless, part, model.open);
  if (const auto size = table.find("mesh_size")) part.mesh_size = lengths.positive(*size, name);
  return part;
}

void read_closed_sides(const config::Table& table, const Lengths& lengths, ModelSettings& model) {
  for (int side = 0; side < side_count; ++side) {
    if (const auto value = table.find(side_names[side])) {
      model.sides[side] = lengths(*value);
      model.open[side] = false;
    }
  }
}

config::Section part_section(bool of_a_solid) {
  config::Section section =
      of_a_solid ? config::Section{"model.solid", "[[model.solid]]",
                                   "A region, with one shape. A later solid wins where they overlap. If a "
                                   "`pec`, `pmc` or "
                                   "`impedance` boundary names it, it is cut out, and its skin is that wall."}
                 : config::Section{"model.sheet", "[[model.sheet]]",
                                   "A surface, with one shape. A later sheet wins where they overlap."};
  section.keys = shape_keys(of_a_solid);
  section.keys.insert(section.keys.begin(),
                      {"name", "text", "How the case refers to it. Parts may share a name."});
  section.keys.push_back(
      {"endless", "true, or sides",
       "The open sides through which a box or a rectangle goes on. With true, those along its "
       "two longer axes."});
  if (of_a_solid) {
    section.keys.push_back({"mesh_size", "length",
                            "The largest size of its elements, where a static field or a beam needs them "
                            "smaller than the shapes do."});
  }
  return section;
}

}  // namespace

std::vector<config::Section> model_sections() {
  config::Section sides{"model.sides", "[model] sides",
                        "A side that is given here is closed, and cuts off what lies beyond it."};
  for (const std::string& side : side_names) {
    sides.keys.push_back({side, "length", "The position of this side."});
  }
  std::vector<config::Section> all{
      {"model",
       "[model]",
       "Flat outer faces on the bounding box are the surfaces `xmin` to `zmax`. Each length may be a formula "
       "in "
       "the parameters.",
       {{"solid", "tables", "The volumes."},
        {"sheet", "tables", "Surfaces without thickness: thin metal, and lumped ports."},
        {"face", "tables", "Names for single faces of the solids."},
        {"open", "true, or sides",
         "Fills the space around the shapes with the region `background`, and gives these sides a PML.",
         "false"},
        {"sides", "table", "Planes at which the model ends, such as a ground or a mirror plane."},
        {"parameters", "table", "Numbers by name, or lengths with their units, for use in formulas."}}},
      part_section(true),
      part_section(false),
      {"model.face",
       "[[model.face]]",
       "",
       {{"name", "text", "The name of the surface. Faces may share a name."},
        {"at", "3 lengths", "A point on a face of a solid."}}},
      sides};
  std::ranges::copy(shape_sections(), std::back_inserter(all));
  return all;
}

ModelSettings read_model(const config::Table& table) {
  const Lengths lengths(table);
  ModelSettings model{.open = read_sides(table["open"], {true, true, true, true, true, true}),
                      .length_unit = table.length_unit(),
                      .origin = table.origin()};
  if (const auto sides = table.find("sides")) read_closed_sides({*sides, {"model.sides"}}, lengths, model);
  for (const config::Value& value : table.tables("solid")) {
    model.parts.push_back(read_part(value, true, model, lengths));
  }
  if (model.parts.empty() && !model.is_open()) {
    throw InputError(model.origin,
                     "the field has nowhere to be. Add a [[model.solid]] that it fills, or open = true.");
  }
  for (const config::Value& value : table.tables("sheet")) {
    model.parts.push_back(read_part(value, false, model, lengths));
  }
  if (constexpr std::size_t most_parts = 5000; model.parts.size() > most_parts) {
    throw InputError(model.origin, "a model may have 5,000 solids and sheets. Join them in a CAD file.");
  }
  for (const config::Value& value : table.tables("face")) {
    const config::Table face(value, {"model.face"});
    model.faces.push_back({read_name(face["name"], model), lengths.point(face["at"]), face["at"].origin()});
  }
  return model;
}

}  // namespace curlew::mesh::model

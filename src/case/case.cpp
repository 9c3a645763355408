#include "case/case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <sstream>

#include "case/overrides.hpp"
#include "case/table.hpp"
#include "core/text.hpp"
#include "element/node_counts.hpp"
#include "mesh/mesh.hpp"

namespace curlew {
namespace {

namespace fs = std::filesystem;

double positive_time(const Value& value) {
  const double seconds = value.quantity(quantity::time);
  if (seconds <= 0) value.fail("the time must be above 0.");
  return seconds;
}

Box read_box(const Table& table) {
  Box box{{table["min"].point(), table["max"].point()}, {}};
  const std::vector<Value> cells = table["cells"].three("whole numbers");
  double tetrahedra = Box::tetrahedra_per_cell;
  for (int axis = 0; axis < 3; ++axis) {
    if (!(box.bounds.min[axis] < box.bounds.max[axis])) {
      table["max"].fail("max must lie above min on every axis.");
    }
    box.cells[axis] = static_cast<int>(cells[axis].integer(1, GlobalFace::most_elements));
    tetrahedra *= box.cells[axis];
  }
  if (tetrahedra > GlobalFace::most_elements) {
    table["cells"].fail(fmt::format("that makes {:.3g} tetrahedra, and a mesh may have {}. Use fewer cells.",
                                    tetrahedra, GlobalFace::most_elements));
  }
  return box;
}

MeshSettings read_mesh(const Table& table, const fs::path& folder, double length_unit) {
  if (const auto box = table.find("box")) return {read_box(Table(*box, {"mesh.box"})), box->origin()};
  const Value file = table["file"];
  return {MeshFile{folder / file.text(), length_unit}, file.origin()};
}

RunLength read_length(const Table& table) {
  if (const auto steps = table.find("steps")) {
    return {.steps = steps->integer(0, RunLength::most_steps), .origin = steps->origin()};
  }
  const Value end_time = table["end_time"];
  return {.end_time = positive_time(end_time), .origin = end_time.origin()};
}

SolverSettings read_solver(const Table& table) {
  SolverSettings solver{.order = static_cast<int>(table["order"].integer(lowest_order, highest_order)),
                        .precision = static_cast<Precision>(table["precision"].choice())};
  if (const Value backend = table["backend"]; backend.choice() < std::ssize(backend_names)) {
    solver.backend = {static_cast<Backend>(backend.choice()), backend.origin()};
  }
  if (const auto pipeline = table.find("pipeline")) {
    solver.pipeline = {static_cast<PipelineKind>(pipeline->choice()), pipeline->origin()};
  }
  // What is left of these two all means the same scheme, so they need only be checked.
  table["stepping"].choice();
  if (table["stepping"].text() == "local") {
    table["stepping"].fail(R"(this version has no local steps. Choose "auto".)");
  }
  table["integrator"].choice();
  solver.length = read_length(table);
  return solver;
}

std::vector<GroupName> read_group_names(const Value& value) {
  std::vector<GroupName> names;
  for (const Value& item : value.list()) {
    if (item.is_text()) {
      names.push_back({item.text(), item.origin()});
    } else {
      names.push_back({item.integer(0, std::numeric_limits<int>::max()), item.origin()});
    }
  }
  if (names.empty()) value.fail("the list is empty. Give at least one name or number.");
  return names;
}

double read_relative_constant(const Value& value) {
  constexpr double least = 1e-5;  // so that eps0 or mu0, given by mistake, is caught
  constexpr double most = 1e9;
  const double constant = value.number();
  if (constant <= 0) value.fail("it must be above 0, or the fields would grow without bound.");
  if (constant < least || constant > most) {
    value.fail(
        fmt::format("it must lie between {:g} and {:g}. It is relative, so vacuum has 1.", least, most));
  }
  return constant;
}

MaterialSettings read_material(const Table& table) {
  return {read_group_names(table["regions"]),
          {read_relative_constant(table["permittivity"]), read_relative_constant(table["permeability"])},
          table.origin()};
}

BoundarySettings read_boundary(const Table& table) {
  return {read_group_names(table["surfaces"]), static_cast<BoundaryType>(table["type"].choice()),
          table.origin()};
}

std::vector<Formula> read_field(const std::optional<Value>& field, const Quantity& kind) {
  std::vector<Formula> components;
  if (!field) return components;
  for (const Value& value : field->three("formulas")) {
    const bool is_formula = value.is_text() && !is_quantity(value.text());
    components.emplace_back(is_formula ? value.text() : fmt::format("{}", value.quantity(kind)),
                            value.origin());
  }
  return components;
}

/// A result's name becomes a file's, in the output folder and nowhere else.
std::string read_result_name(const Value& value, const std::vector<MonitorSettings>& earlier) {
  constexpr std::size_t longest = 200;
  std::string name = value.text();
  const bool has_bad_character =
      std::any_of(name.begin(), name.end(), [](char c) { return c == '/' || c == '\\' || is_control(c); });
  if (trim(name).empty() || name.starts_with('.') || has_bad_character || name.size() > longest) {
    value.fail(
        fmt::format("this names a file, so it must have 1 to {} bytes, no slash or control character, and no "
                    "leading dot. Choose another name.",
                    longest));
  }
  for (const MonitorSettings& other : earlier) {
    if (lower_case(other.name) == lower_case(name)) {
      value.fail(fmt::format(
          "another monitor is named \"{}\", and their files would collide. Give each its own name.",
          other.name));
    }
  }
  return name;
}

MonitorSettings read_monitor(const Value& value, const std::vector<MonitorSettings>& earlier) {
  // The type says which keys there are, so at first those of every type pass.
  std::vector<std::string> all_sections;
  for (const schema::Section& section : schema::sections()) {
    if (section.path.starts_with("monitor")) all_sections.push_back(section.path);
  }
  const Value type = Table(value, all_sections)["type"];
  type.choice();
  const Table table(value, {"monitor", "monitor." + type.text()});

  MonitorSettings monitor{.name = read_result_name(table.find("name").value_or(type), earlier)};
  if (const auto every = table.find("every")) monitor.every = positive_time(*every);
  if (type.text() == "probe") {
    monitor.kind = ProbeSettings{table["position"].point(), table["position"].origin()};
  }
  if (type.text() == "energy") monitor.kind = EnergySettings{};
  if (type.text() == "fields") monitor.kind = FieldsSettings{};
  return monitor;
}

std::vector<Value> tables_of(const Table& top, const std::string& key) {
  const auto value = top.find(key);
  return value ? value->tables() : std::vector<Value>{};
}

toml::table parse_toml(const std::string& text, const std::string& file_name) {
  if (text.starts_with("$MeshFormat")) {
    throw InputError(Origin{file_name},
                     "this is a mesh, not a case. Write a case that has file = \"...\" under [mesh].");
  }
  try {
    return toml::parse(text, file_name);
  } catch (const toml::parse_error& fault) {
    throw InputError(
        Origin{fmt::format("{}:{}", file_name, fault.source().begin.line)},
        fmt::format("this is not valid TOML: {}. Text, formulas and numbers with units go in quotes.",
                    fault.description()));
  }
}

std::string portable_text(toml::table root, const MeshSettings& mesh) {
  if (const auto* file = std::get_if<MeshFile>(&mesh.source)) {
    root["mesh"].as_table()->insert_or_assign("file", fs::absolute(file->path).string());
  }
  std::ostringstream text;
  text << toml::toml_formatter(root, toml::format_flags::allow_unicode_strings) << '\n';
  return text.str();
}

}  // namespace

Case parse_case(const std::string& text, const fs::path& file, const std::vector<std::string>& overrides) {
  CaseContext context{file.string()};
  toml::table root = parse_toml(text, context.file_name);
  for (const std::string& assignment : overrides) apply_override(assignment, root);

  const Table top(Value(root, "", context, nullptr), {""});
  const Value unit = top["length_unit"];
  context.length_unit = parse_unit(unit.text(), quantity::length, unit.origin());

  Case result{.length_unit = context.length_unit,
              .mesh = read_mesh(Table(top["mesh"], {"mesh"}), file.parent_path(), context.length_unit),
              .solver = read_solver(Table(top["solver"], {"solver"}))};
  for (const Value& value : tables_of(top, "material")) {
    result.materials.push_back(read_material({value, {"material"}}));
  }
  for (const Value& value : tables_of(top, "boundary")) {
    result.boundaries.push_back(read_boundary({value, {"boundary"}}));
  }
  if (const auto initial = top.find("initial")) {
    const Table table(*initial, {"initial"});
    result.initial = {read_field(table.find("E"), quantity::electric_field),
                      read_field(table.find("H"), quantity::magnetic_field)};
  }
  for (const Value& value : tables_of(top, "monitor")) {
    result.monitors.push_back(read_monitor(value, result.monitors));
  }
  result.as_run = portable_text(root, result.mesh);
  return result;
}

}  // namespace curlew

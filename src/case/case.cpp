#include "case/case.hpp"

#include <fmt/format.h>

#include <sstream>

#include "case/overrides.hpp"
#include "case/readers.hpp"
#include "element/node_counts.hpp"
#include "mesh/mesh.hpp"

namespace curlew {
namespace {

namespace fs = std::filesystem;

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
  return {.end_time = end_time.positive(quantity::time), .origin = end_time.origin()};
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

InitialFields read_initial(const Table& table, const fs::path& folder) {
  if (table.find("file") || table.find("time")) {
    SavedFrame frame{.file = folder / table["file"].text(), .origin = table["file"].origin()};
    if (const auto time = table.find("time")) frame.time = time->quantity(quantity::time);
    return frame;
  }
  FieldFormulas formulas;
  if (const auto e = table.find("E")) formulas.E = e->three_formulas(quantity::electric_field);
  if (const auto h = table.find("H")) formulas.H = h->three_formulas(quantity::magnetic_field);
  return formulas;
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

std::string portable_text(toml::table root, const Case& settings) {
  if (const auto* frame = std::get_if<SavedFrame>(&settings.initial)) {
    root["initial"].as_table()->insert_or_assign("file", fs::absolute(frame->file).string());
  }
  if (const auto* file = std::get_if<MeshFile>(&settings.mesh.source)) {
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
    result.materials.push_back(read_material(value));
  }
  for (const Value& value : tables_of(top, "boundary")) {
    result.boundaries.push_back(read_boundary(value));
  }
  if (const auto initial = top.find("initial")) {
    result.initial = read_initial(Table(*initial, {"initial"}), file.parent_path());
  }
  for (const Value& value : tables_of(top, "source")) result.sources.push_back(read_source(value));
  for (const Value& value : tables_of(top, "monitor")) {
    result.monitors.push_back(read_monitor(value, result));
  }
  result.as_run = portable_text(root, result);
  return result;
}

}  // namespace curlew

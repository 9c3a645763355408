#include "particles/maps/map_table.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/files/plain_text.hpp"
#include "particles/maps/map_formats.hpp"

namespace curlew::particles {
namespace {

/// Geant4's tables have the counts of their nodes above the rows.
bool skip_counts_of_nodes(MapText& text) {
  text.skip_comments(io::usual_comment_marks);
  const io::TableCells counts = io::split_cells(text.line(), io::any_gap);
  MapText rows = text;
  rows.next_line();
  rows.skip_comments(io::usual_comment_marks);
  if (counts.empty() || counts.size() > 4 || !to_integer(counts[0]) ||
      io::split_cells(rows.line(), io::any_gap).size() <= counts.size()) {
    return false;
  }
  text = rows;
  return true;
}

/// Tells a mesh from a map: a mesh numbers its rows, while a grid repeats its first coordinate. The first row
/// may hold counts.
bool starts_with_serial_numbers(const MapTable& table) {
  for (std::int64_t row = 2; row < table.rows(); ++row) {
    if (table.at(row, 0) != table.at(row - 1, 0) + 1) return false;
  }
  return table.rows() > 2;
}

/// Reads rows under a header of names, a line of node counts, or nothing. Unless the caller knows that the
/// file `is_a_map`, it must name a field, or be a single block of numbers.
std::optional<MapTable> read_plain_map(MapText text, bool is_a_map) {
  io::TableLayout layout = find_layout(text.file(), map_column_names());
  if (layout.columns.empty()) return std::nullopt;
  MapTable table{.file = text.file().name(),
                 .format = layout.header ? "CSV" : "table of numbers",
                 .columns = map_columns_of(layout.columns)};
  const auto names = [&](auto first, auto last) {
    return std::any_of(table.columns.begin(), table.columns.end(), [&](const MapTable::Column& column) {
      return std::find(first, last, io::column_key(column.name)) != last;
    });
  };
  const std::vector<std::string>& known = map_column_names();
  const auto components = std::find(known.begin(), known.end(), "bx");
  const bool has_names = names(known.begin(), known.end());
  is_a_map = is_a_map || names(components, known.end());

  text.seek(layout.begin);
  if (!has_names && skip_counts_of_nodes(text)) {
    table.format = "Geant4 table";
    table.columns.assign(io::split_cells(text.line(), io::any_gap).size(), {});
    layout = {.columns = std::vector<io::ColumnHeading>(table.columns.size()),
              .begin = text.offset(),
              .end = layout.end};
  }
  if (!is_a_map && (table.width() < 3 || count_stray_lines(text.file(), layout, layout.begin) > 1)) {
    return std::nullopt;
  }
  text.read_rows(layout, table);
  if (!is_a_map && (table.rows() == 0 || starts_with_serial_numbers(table))) return std::nullopt;
  return table;
}

std::optional<MapTable> read_any_map(const MapText& text, bool is_a_map) {
  std::optional<MapTable> table;
  for (const auto read : {read_sf7, read_g4beamline, read_comsol, read_opera}) {
    if (!table) table = read(text);
  }
  if (!table) table = read_plain_map(text, is_a_map);
  if (table && table->rows() == 0) {
    throw InputError(Origin{table->file}, "the map has no rows. Export it again.");
  }
  return table;
}

}  // namespace

std::optional<MapTable> parse_map(std::string_view content, const std::string& file) {
  if (content.substr(0, io::longest_table_line).find('\0') != std::string_view::npos) return std::nullopt;
  return read_any_map({content, file}, false);
}

MapTable read_map(const std::filesystem::path& file, const Origin& origin) {
  const std::string content = io::read_plain_text(file, origin, io::TextKind::table);
  if (std::optional<MapTable> table = read_any_map({content, file.string()}, true)) return std::move(*table);
  throw InputError(origin,
                   "this is no field map that curlew knows. It reads SF7, G4beamline, COMSOL, Opera and "
                   "Geant4 tables, CSV, and plain rows of numbers.");
}

}  // namespace curlew::particles

#include "particles/maps/map_formats.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "io/tables/csv_file.hpp"

namespace curlew::particles {
namespace {

bool is_a_map_column(std::string_view name) {
  return std::ranges::count(map_column_names(), io::column_key(name)) > 0;
}

/// Opera writes units in capitals, and [LENGU] or [FLUXU] for those that the file does not state.
std::string opera_unit(std::string_view word) {
  const std::string unit =
      word.find_first_of("([") == 0 ? io::ColumnHeading::parse(word).unit : unit_of_column(word);
  if (unit.size() == 5 && lower_case(unit).ends_with('u')) return "";
  return unit == "CM" || unit == "MM" ? lower_case(unit) : unit;
}

}  // namespace

bool MapText::skip_comments(std::string_view marks) {
  while (!has_ended() && io::holds_no_cells(line(), marks)) next_line();
  return !has_ended();
}

void MapText::read_rows(io::TableLayout layout, MapTable& table) {
  layout.begin = offset_;
  layout.columns.resize(table.columns.size());
  // Only a header can show that a column is no part of the map, and so may hold text.
  std::vector<bool> may_hold_text(table.columns.size());
  const auto is_known = [](const MapTable::Column& column) { return is_a_map_column(column.name); };
  if (layout.header && std::any_of(table.columns.begin(), table.columns.end(), is_known)) {
    std::transform(table.columns.begin(), table.columns.end(), may_hold_text.begin(), std::not_fn(is_known));
  }

  std::int64_t line = 1, counted_to = 0;
  io::CsvFile(file_, layout).for_each_row(layout.begin, layout.end, [&](const io::CsvRow& row) {
    for (std::size_t column = 0; column < may_hold_text.size(); ++column) {
      const std::optional<double> number = io::number_in_cell(row.text({column, 1}));
      if (!number && !may_hold_text[column]) {
        row.fail(
            fmt::format("\"{}\" is no finite number. Mend the row, or write NaN for a value that is missing.",
                        excerpt(row.text({column, 1}))));
      }
      table.values.push_back(number.value_or(NAN));
    }
    line += std::count(content_.begin() + counted_to, content_.begin() + row.offset(), '\n');
    counted_to = row.offset();
    table.lines.push_back(line);
  });
  seek(layout.end);
}

void MapText::fail(const std::string& problem) const {
  throw InputError(file_.line_at(std::min(offset_, file_.size() - 1)), problem);
}

const std::vector<std::string>& map_column_names() {
  static const std::vector<std::string> names{"x",    "y",  "z",  "r",  "bx", "by",   "bz", "br",
                                              "bphi", "ex", "ey", "ez", "er", "ephi", "h"};
  return names;
}

std::vector<MapTable::Column> map_columns_of(const std::vector<io::ColumnHeading>& headings) {
  std::vector<MapTable::Column> columns;
  for (const io::ColumnHeading& heading : headings) {
    MapTable::Column& column = columns.emplace_back(MapTable::Column{heading.name, heading.unit});
    // COMSOL's mf.Bx goes by its last part, and B_x is Bx.
    std::string name = heading.name.substr(heading.name.rfind('.') + 1);
    const std::string stem = name.substr(0, name.find('_'));
    const auto has_the_stem = [&](const io::ColumnHeading& other) { return other.is_named(stem); };
    if (is_a_map_column(name)) {
      std::erase_if(name, [](char c) { return c == '_' || c == ' '; });
      column.name = name;
    } else if (heading.unit.empty() && is_a_map_column(stem) &&
               std::ranges::none_of(headings, has_the_stem)) {
      column = {stem, name.substr(stem.size() + 1)};  // The suffix is taken as a unit, though unknown.
    }
  }
  return columns;
}

std::optional<MapTable> read_sf7(MapText text) {
  if (text.line().find("Poisson Superfish") == std::string_view::npos) return std::nullopt;
  MapTable table{.file = text.file().name(), .format = "Poisson Superfish SF7"};
  while (!text.has_ended() && text.line().find(" increments:") == std::string_view::npos) text.next_line();
  const io::TableCells counts = io::split_cells(text.line().substr(text.line().find(':') + 1), io::any_gap);
  if (counts.size() != 2 || !to_integer(counts[0]) || !to_integer(counts[1])) {
    text.fail("no \"increments\" of a grid are given. Have SF7 write a grid, not a line.");
  }
  io::TableCells names;
  for (; text.skip_comments("") && !trim(text.line()).starts_with('('); text.next_line()) {
    names = io::split_cells(text.line(), io::any_gap);
  }
  const io::TableCells units = io::split_cells(text.line(), io::any_gap);
  if (units.size() != names.size()) text.fail("expected a unit in parentheses under each column's name.");
  for (std::size_t i = 0; i < names.size(); ++i) {
    table.columns.push_back({std::string(names[i]), io::ColumnHeading::parse(units[i]).unit});
  }
  table.symmetry = std::ranges::count(names, "R") > 0 ? MapSymmetry::cylindrical : MapSymmetry::planar;
  text.next_line();

  // Other numbers may follow the grid's rows.
  const double rows = (*to_real(counts[0]) + 1) * (*to_real(counts[1]) + 1);
  MapText end = text;
  for (std::int64_t row = 0; static_cast<double>(row) < rows && end.skip_comments(""); ++row) end.next_line();
  text.read_rows({.end = end.offset(), .comment_marks = ""}, table);
  if (static_cast<double>(table.rows()) < rows) {
    text.fail(
        fmt::format("the file ends after {} of its {} rows. Export or copy it again.", table.rows(), rows));
  }
  return table;
}

std::optional<MapTable> read_comsol(MapText text) {
  std::string_view header;
  std::string length_unit;
  bool is_comsol = false;
  for (; text.skip_comments("#") && io::comment_in(text.line(), "%"); text.next_line()) {
    header = trim(io::comment_in(text.line(), "%").value_or(""));
    const io::TableCells words = io::split_cells(header, io::any_gap);
    if (header.starts_with("Length unit") && words.size() > 2) length_unit = words.back();
    is_comsol = is_comsol || header.starts_with("Model") || !length_unit.empty();
  }
  // A sectionwise export, which is a mesh, lists its nodes first.
  if (!is_comsol || header.starts_with("Coordinates")) return std::nullopt;

  MapTable table{.file = text.file().name(), .format = "COMSOL"};
  std::optional<io::TableLayout> layout = io::layout_under(header, text.line());
  if (layout) {
    table.columns = map_columns_of(layout->columns);
  } else {
    if (!text.has_ended() && header.find('(') != std::string_view::npos) {
      text.fail(
          "the line above does not name each of this row's columns, so its units cannot be placed. Mend it.");
    }
    // The coordinates still come first.
    table.columns.resize(io::split_cells(text.line(), io::any_gap).size());
    const std::vector<io::ColumnHeading> words = io::headings_in(header, io::any_gap);
    for (std::size_t i = 0; i < std::min(words.size(), table.columns.size()) && words[i].name.size() == 1;
         ++i) {
      table.columns[i].name = words[i].name;
    }
  }
  for (MapTable::Column& column : table.columns) {
    if (column.unit.empty() && column.name.size() == 1 && column.name.find_first_of("xyzrXYZR") == 0) {
      column.unit = length_unit;
    }
  }
  text.read_rows({.separator = layout ? layout->separator : io::any_gap, .end = text.file().size()}, table);
  return table;
}

std::optional<MapTable> read_opera(MapText text) {
  // The counts of nodes are followed by the lines "1 X [UNIT]", up to one that starts with 0.
  const auto words = [&] {
    return text.skip_comments("#") ? io::split_cells(text.line(), io::any_gap) : io::TableCells{};
  };
  const auto are_counts = [](const io::TableCells& cells) {
    return cells.size() > 1 && cells.size() <= 4 &&
           std::ranges::all_of(cells, [](std::string_view cell) { return to_integer(cell).has_value(); });
  };
  constexpr int most_title_lines = 20;
  for (int line = 0; line < most_title_lines && !are_counts(words()); ++line) text.next_line();
  if (!are_counts(words())) return std::nullopt;
  text.next_line();
  io::TableCells cells = words();
  if (cells.size() < 2 || cells.size() > 3 || cells[0] != "1" || io::number_in_cell(cells[1])) {
    return std::nullopt;
  }

  MapTable table{.file = text.file().name(), .format = "Opera or Geant4 table"};
  for (; !cells.empty() && cells[0] != "0"; text.next_line(), cells = words()) {
    if (cells.size() < 2 || to_integer(cells[0]) != table.width() + 1) {
      text.fail("expected the next column's number and name, or a 0 to end the list.");
    }
    table.columns.push_back({std::string(cells[1]), cells.size() > 2 ? opera_unit(cells[2]) : ""});
  }
  for (MapTable::Column& column : table.columns) {
    if (cells.size() > 1 && column.unit.empty() && column.name.size() == 1 && column.name != "V") {
      column.unit = opera_unit(cells[1]);
    }
  }
  text.next_line();
  text.read_rows({.end = text.file().size()}, table);
  return table;
}

}  // namespace curlew::particles

#include "report/tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "report/figures.hpp"

namespace curlew::report {
namespace {

using Row = std::vector<std::string>;

/// summary.json writes a figure that is not finite as null, and the page leaves both out.
bool is_missing(const results::Json& value) {
  return value.empty() || (value.is_number_float() && !std::isfinite(value.get<double>()));
}

/// A frequency needs more digits than the rest.
std::string cell_of(const results::Json& value, const std::string& name) {
  if (is_missing(value)) return "";
  if (value.is_number_float()) {
    return fmt::format("{:.{}g}", value.get<double>(), name == "frequency_Hz" ? 7 : 5);
  }
  if (!value.is_structured()) return value.is_string() ? value.get<std::string>() : value.dump();
  Row parts;
  for (const auto& [key, part] : value.items()) {
    parts.push_back(value.is_object() ? fmt::format("{} {}", key, cell_of(part, key)) : cell_of(part, name));
  }
  return fmt::format(
      "{}", fmt::join(parts, value.is_array() && !value.empty() && value[0].is_object() ? "; " : ", "));
}

std::string row_of(const Row& cells, std::string_view tag) {
  std::string row = "<tr>";
  for (const std::string& cell : cells) row += fmt::format("<{0}>{1}</{0}>", tag, as_markup(cell));
  return row + "</tr>\n";
}

std::string table_of(const Row& names, std::size_t rows, const auto& value_at) {
  if (rows == 0) return "";
  constexpr std::size_t most_rows = 200;
  std::string table = "<div class=\"table\"><table>" + row_of(names, "th");
  for (std::size_t row = 0; row < std::min(rows, most_rows); ++row) {
    Row cells(names.size());
    for (std::size_t column = 0; column < names.size(); ++column) {
      cells[column] = cell_of(value_at(row, column), names[column]);
    }
    table += row_of(cells, "td");
  }
  table += "</table></div>\n";
  return rows <= most_rows
             ? table
             : table + paragraph(fmt::format("These are the first {} of {} rows.", most_rows, rows));
}

std::string table_of_objects(const results::Json& objects) {
  Row names;
  for (const auto& [key, value] : objects[0].items()) names.push_back(key);
  return table_of(names, objects.size(), [&](std::size_t row, std::size_t column) {
    return objects[row].value(names[column], results::Json());
  });
}

}  // namespace

std::string paragraph(std::string_view text) { return fmt::format("<p>{}</p>\n", as_markup(text)); }

std::string html_of(const results::ValueTable& table) {
  return table_of(table.names, table.columns.at(0).size(), [&](std::size_t row, std::size_t column) {
    return results::Json(table.columns[column][row]);
  });
}

std::string tables_of_facts(const results::Json& facts) {
  std::string list, tables;
  Row series;
  const std::size_t rows = facts.value("frequency_Hz", results::Json::array()).size();
  for (const auto& [key, value] : facts.items()) {
    if (is_missing(value)) continue;
    if (value.is_array() && value[0].is_object()) {
      tables += table_of_objects(value);
    } else if (value.is_array() && value.size() == rows) {
      series.insert(key == "frequency_Hz" ? series.begin() : series.end(), key);
    } else {
      list +=
          fmt::format("<div><dt>{}</dt><dd>{}</dd></div>\n", as_markup(key), as_markup(cell_of(value, key)));
    }
  }
  return tables +
         table_of(series, rows,
                  [&](std::size_t row, std::size_t column) { return facts[series[column]][row]; }) +
         (list.empty() ? "" : "<dl>" + list + "</dl>\n");
}

}  // namespace curlew::report

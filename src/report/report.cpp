#include "report/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "io/files/files.hpp"
#include "report/figure_data.hpp"
#include "report/figures.hpp"
#include "results/summary_file.hpp"

namespace curlew::report {
namespace {

using Row = std::vector<std::string>;

/// Like all text for the page, it is taken as plain text.
std::string paragraph(std::string_view text) { return fmt::format("<p>{}</p>\n", as_markup(text)); }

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

/// A long table is truncated, with a note.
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

using report::html_of;

std::string html_of(const std::string& text) { return paragraph(text); }

std::string html_of(const results::ValueTable& table) {
  return table_of(table.names, table.columns.at(0).size(), [&](std::size_t row, std::size_t column) {
    return results::Json(table.columns[column][row]);
  });
}

/// Shows an object's scalars as a list, its numeric arrays as one table, and each array of objects as
/// another.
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

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 1160px; margin: 2em auto;
       padding: 0 1em; overflow-wrap: anywhere }
h2 { border-bottom: 1px solid #ccc; margin-top: 1.6em }
.warning, .error { border-left: 4px solid #e69f00; background: #fff8e6; padding: .4em .8em }
.error { border-color: #c00; background: #fdecec }
figure { display: inline-block; width: 560px; max-width: 100%; margin: 0 1em 1em 0; vertical-align: top }
figcaption span { margin-left: .8em; white-space: nowrap }
figcaption i { display: inline-block; width: 1.2em; height: 3px; margin: 0 .3em .25em 0 }
svg { width: 100%; overflow: visible }
text { font-size: 13px; fill: #333 }
path { fill: none; stroke: currentColor }
.grid { stroke: #e4e4e4 } .outline { stroke: #777 } .line { stroke-width: 1.6; stroke-linejoin: round }
.line:has(+ .line):not(.line + .line) { stroke-width: 3.2 } /* so that it shows under an equal one */
.dots { stroke-width: 7; stroke-linecap: round } .specks { stroke-width: 2.5; stroke-linecap: round }
.faces { fill: currentColor; fill-opacity: .22; stroke: none } .edges { stroke-width: 1.1 }
.pixels { stroke-width: 1.8; shape-rendering: crispEdges } .bar { stroke-width: 14 }
.table { max-height: 24em; overflow: auto; margin: .6em 0; overflow-wrap: normal }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .15em .7em; text-align: right; border-bottom: 1px solid #e4e4e4 }
th, dt { font-size: 13px; font-weight: normal; color: #666 }
dl { display: flex; flex-wrap: wrap; gap: .6em 2em } dd { margin: 0 }
pre { background: #f5f5f5; padding: 1em; white-space: pre-wrap }
</style>
)";

std::string messages(const results::Json& summary) {
  const auto note = [](std::string_view kind, const results::Json& text) {
    return fmt::format("<p class=\"{}\">{}</p>\n", kind, as_markup(text.get<std::string>()));
  };
  std::string part = summary.contains("error") ? note("error", summary["error"]) : "";
  if (summary["status"] == "stopped") {
    part +=
        note("warning", "The run was stopped with a checkpoint. Its other results come when it is resumed.");
  }
  if (summary["status"] == "unconverged") {
    part += note("error",
                 "The run gave up before its results had converged. Do not rely on them beyond their "
                 "estimated errors.");
  }
  part += "<h2>Warnings</h2>\n";
  for (const results::Json& warning : summary["warnings"]) part += note("warning", warning);
  return summary["warnings"].empty() ? part + paragraph("None.") : part;
}

std::string drawn(const std::vector<results::Figure>& figures) {
  std::string all;
  for (const results::Figure& figure : figures) {
    all += std::visit([](const auto& own) { return html_of(own); }, figure);
  }
  return all;
}

std::string chapters_part(const std::vector<results::Chapter>& chapters) {
  std::string part;
  for (const auto& [heading, figures] : chapters) {
    if (const std::string content = drawn(figures); !content.empty()) {
      part += fmt::format("<h2>{}</h2>\n{}", as_markup(heading), content);
    }
  }
  return part;
}

/// One for each result.
std::vector<results::Chapter> figures_of(const ReportContent& content) {
  std::vector<results::Chapter> all;
  for (const results::Dataset& result : content.results) {
    std::vector<results::Figure>& figures = all.emplace_back(results::Chapter{result.name}).figures;
    try {
      if (result.grows_during_the_run || results::has_run_to_its_end(content.summary)) {
        figures = result.figures();
      }
    } catch (const Error& error) {  // as after a full disk
      figures = {fmt::format("It cannot be shown: {}", error.what())};
    }
  }
  return all;
}

std::string results_part(const std::vector<results::Chapter>& results, const results::Json& summary) {
  const results::Json facts = summary.value("results", results::Json::object());
  std::string part;
  for (const auto& [name, figures] : results) {
    const std::string content = drawn(figures) + tables_of_facts(facts.value(name, results::Json::object()));
    if (!content.empty()) part += fmt::format("<h3>{}</h3>\n{}", as_markup(name), content);
  }
  return part;
}

std::string data_page(const ReportContent& content, const std::vector<results::Chapter>& of_results) {
  results::Json data{{"results", results::Json::object()}, {"chapters", results::Json::object()}};
  for (auto shown = of_results.begin(); const results::Dataset& result : content.results) {
    std::vector<std::string> axes = result.index;
    for (const results::Variable& axis : result.axes) axes.push_back(axis.columns.at(0));
    data["results"][result.name] = {{"axes", axes},
                                    {"are_modes", result.rows == results::Dataset::Rows::modes},
                                    {"figures", data_of(shown++->figures)}};
  }
  for (const auto& [heading, figures] : content.chapters) data["chapters"][heading] = data_of(figures);
  return data.dump(-1, ' ', false, results::Json::error_handler_t::replace);
}

std::string page(const ReportContent& content, const std::vector<results::Chapter>& of_results) {
  const results::Json& summary = content.summary;
  results::Json cost = summary;
  for (const char* key :
       {"status", "version", "error", "warnings", "results", "fitted_materials", "refinement"}) {
    cost.erase(key);
  }
  const std::string found = results_part(of_results, summary);
  const std::string media = tables_of_facts({{"", summary.value("fitted_materials", results::Json())}});

  return fmt::format("{0}<title>{1}</title>\n<h1>{1}</h1>\n", head, as_markup(content.title)) +
         paragraph(fmt::format(
             "This run of curlew {} {} after {}.", summary["version"].get<std::string>(),
             summary["status"] == "unconverged" ? "gave up" : summary["status"].get<std::string>(),
             format_duration(summary["wall_s"].get<double>()))) +
         messages(summary) + chapters_part(content.chapters) +
         (found.empty() ? "" : "<h2>Results</h2>\n" + found) +
         (media.empty() ? "" : "<h2>Fitted media</h2>\n" + media) + "<h2>Cost</h2>\n" +
         tables_of_facts(cost) +
         fmt::format("<h2>Case</h2>\n<pre>{}</pre>\n</html>\n", as_markup(content.case_text));
}

}  // namespace

void write_report(const ReportContent& content, const std::filesystem::path& folder, Log& log) {
  try {
    const std::vector<results::Chapter> of_results = figures_of(content);
    io::write_file(folder / report_name, page(content, of_results));
    io::write_file(folder / figures_name, data_page(content, of_results));
  } catch (const std::exception& fault) {
    log.warn(fmt::format("there is no report: {}", fault.what()));
  }
}

}  // namespace curlew::report

#include "report/report.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "io/files/files.hpp"
#include "report/figures.hpp"
#include "report/tables.hpp"

namespace curlew::report {
namespace {

namespace fs = std::filesystem;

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
    part += note("error", "The run gave up before its results had converged. Do not rely on them.");
  }
  part += "<h2>Warnings</h2>\n";
  for (const results::Json& warning : summary["warnings"]) part += note("warning", warning);
  return summary["warnings"].empty() ? part + paragraph("None.") : part;
}

std::string figures_of(const results::Dataset& result) {
  const auto draw = []<class Kind>(const Kind& figure) {
    if constexpr (std::is_same_v<Kind, std::string>) {
      return paragraph(figure);
    } else {
      return html_of(figure);
    }
  };
  try {
    std::string all;
    for (const results::Figure& figure : result.figures()) all += std::visit(draw, figure);
    return all;
  } catch (const Error& error) {  // as after a full disk
    return paragraph(fmt::format("It cannot be shown: {}", error.what()));
  }
}

std::string results_part(const std::vector<results::Dataset>& results, const results::Json& summary) {
  const results::Json facts = summary.value("results", results::Json::object());
  std::string part;
  for (const results::Dataset& result : results) {
    const bool is_there = result.grows_during_the_run || results::has_run_to_its_end(summary);
    const std::string content = (is_there ? figures_of(result) : "") +
                                tables_of_facts(facts.value(result.name, results::Json::object()));
    if (!content.empty()) part += fmt::format("<h3>{}</h3>\n{}", as_markup(result.name), content);
  }
  return part;
}

std::string page(const ReportContent& content) {
  const results::Json& summary = content.summary;
  results::Json cost = summary;
  for (const char* key : {"status", "version", "error", "warnings", "results", "fitted_materials"}) {
    cost.erase(key);
  }
  const std::string found = results_part(content.results, summary);
  const std::string media = tables_of_facts({{"", summary.value("fitted_materials", results::Json())}});

  return fmt::format("{0}<title>{1}</title>\n<h1>{1}</h1>\n", head, as_markup(content.title)) +
         paragraph(fmt::format(
             "This run of curlew {} {} after {}.", summary["version"].get<std::string>(),
             summary["status"] == "unconverged" ? "gave up" : summary["status"].get<std::string>(),
             format_duration(summary["wall_s"].get<double>()))) +
         messages(summary) + "<h2>Results</h2>\n" + (found.empty() ? paragraph("None.") : found) +
         (media.empty() ? "" : "<h2>Fitted media</h2>\n" + media) + "<h2>Cost</h2>\n" +
         tables_of_facts(cost) +
         fmt::format("<h2>Case</h2>\n<pre>{}</pre>\n</html>\n", as_markup(content.case_text));
}

}  // namespace

void write_report(const ReportContent& content, const fs::path& folder, Log& log) {
  try {
    io::write_file(folder / report_name, page(content));
  } catch (const std::exception& fault) {
    log.warn(fmt::format("there is no report: {}", fault.what()));
  }
}

}  // namespace curlew::report

#include "studies/sweep/sweep_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.hpp"
#include "report/report.hpp"

namespace curlew::studies {
namespace {

using results::Json;

/// JSON has null for what is not finite.
std::vector<double> numbers_of(const Json& list) {
  std::vector<double> numbers;
  for (const Json& each : list) numbers.push_back(each.is_number() ? each.get<double>() : NAN);
  return numbers;
}

void add_lines(const std::string& result, const std::string& caption, const std::vector<results::Series>& all,
               const Json& axes, Json& curves) {
  constexpr std::size_t most_points = 4000;
  for (const results::Series& series : all) {
    Json x = Json::array(), y = Json::array();
    for (std::size_t i = 0; i < series.x.size(); i += 1 + series.x.size() / most_points) {
      x.push_back(series.x[i]);
      y.push_back(series.y[i]);
    }
    const bool needs_name = all.size() > 1 && !series.name.empty();
    curves.push_back({{"result", result},
                      {"caption", needs_name ? fmt::format("{}: {}", caption, series.name) : caption},
                      {"axes", axes},
                      {"style", series.style},
                      {"x", x},
                      {"y", y}});
  }
}

/// A key is named by its last part, to keep a legend short.
std::string label_of(const SweepPlan& plan, std::size_t point) {
  std::vector<std::string> parts(plan.keys.size());
  std::ranges::transform(plan.keys, plan.points[point].values, parts.begin(),
                         [](const auto& key, const auto& value) {
                           return fmt::format("{} = {}", key.substr(key.rfind('.') + 1), value);
                         });
  return fmt::format("{}", fmt::join(parts, ", "));
}

/// Each curve's lines from all runs, in one chart.
std::vector<results::Chapter> overlays_of(const SweepPlan& plan, const std::vector<Json>& records) {
  std::vector<results::Chapter> chapters;
  for (std::size_t i = 0; i < records.size(); ++i) {
    for (const Json& curve : records[i].value("curves", Json::array())) {
      const std::string result = curve.at("result"), caption = curve.at("caption");
      auto chapter = std::ranges::find(chapters, result, &results::Chapter::heading);
      if (chapter == chapters.end()) chapter = chapters.insert(chapter, {result});
      auto figure = std::ranges::find(chapter->figures, caption, [](const results::Figure& each) {
        return std::get<results::Chart>(each).caption;
      });
      if (const Json& axes = curve.at("axes"); figure == chapter->figures.end()) {
        figure = chapter->figures.insert(
            figure, results::Chart{caption, {axes.at(0), axes.at(1)}, {axes.at(2), axes.at(3)}});
      }
      std::get<results::Chart>(*figure).series.push_back(
          {label_of(plan, i), numbers_of(curve.at("x")), numbers_of(curve.at("y")), curve.at("style")});
    }
  }
  return chapters;
}

/// The modes' frequencies against the last key, if its values are numbers. Over a phase, these are the
/// dispersion curves.
void add_mode_charts(const SweepPlan& plan, const std::vector<Json>& records,
                     std::vector<results::Chapter>& chapters) {
  for (results::Chapter& chapter : chapters) {
    results::Series dots{.style = results::Series::Style::dots};
    for (std::size_t i = 0; i < records.size(); ++i) {
      const std::string& value = plan.points[i].values.back();
      const std::optional<double> number =
          to_real(value.substr(0, value.find_first_not_of("+-.0123456789eE")));
      for (const Json& curve : records[i].value("curves", Json::array())) {
        if (!number || curve.at("result") != chapter.heading || curve.at("caption") != "modes") continue;
        for (const double hertz : numbers_of(curve.at("x"))) {
          dots.x.push_back(*number);
          dots.y.push_back(hertz);
        }
      }
    }
    if (dots.x.empty()) continue;
    chapter.figures.insert(
        chapter.figures.begin(),
        results::Chart{"the modes' frequencies", {plan.keys.back()}, {"frequency", "Hz"}, {dots}});
  }
}

/// A spreadsheet would run a cell that starts like a formula.
std::string cell_of(const std::string& text) {
  const bool is_risky = !to_real(text) && !is_quantity(text) && text.find_first_of("=+-@\t\r") == 0;
  if (!is_risky && text.find_first_of(",\"\n\r") == std::string::npos) return text;
  std::string cell = is_risky ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

std::string line_of(std::vector<std::string> cells) {
  std::ranges::transform(cells, cells.begin(), cell_of);
  return fmt::format("{}\n", fmt::join(cells, ","));
}

}  // namespace

Json curves_for_a_sweep(const std::vector<results::Dataset>& results) {
  Json curves = Json::array();
  for (const results::Dataset& result : results) {
    for (const results::Figure& figure : result.figures()) {
      if (const auto* chart = std::get_if<results::Chart>(&figure)) {
        add_lines(result.name, chart->caption, chart->series,
                  {chart->x.quantity, chart->x.unit, chart->y.quantity, chart->y.unit}, curves);
      } else if (const auto* polar = std::get_if<results::PolarChart>(&figure)) {
        add_lines(result.name, polar->caption, polar->series,
                  {"angle from " + polar->spokes.front(), "°", "level", "dB"}, curves);
      }
    }
  }
  return curves;
}

void write_sweep_report(const SweepPlan& plan, const std::vector<Json>& records,
                        const simulation::CaseSettings& settings, Json summary,
                        const std::filesystem::path& folder, Log& log) {
  std::vector<std::string> heading = plan.keys;
  heading.insert(heading.end(), {"folder", "status", "estimated_error"});
  std::string table = line_of(heading);
  for (std::size_t i = 0; i < records.size(); ++i) {
    const Json error = records[i].value("estimated_error", Json());
    std::vector<std::string> cells = plan.points[i].values;
    cells.insert(cells.end(), {plan.points[i].folder, records[i].value("status", "waiting"),
                               error.is_number() ? fmt::format("{:.3g}", error.get<double>()) : ""});
    Json& row = summary["runs"].emplace_back();
    for (std::size_t column = 0; column < cells.size(); ++column) row[heading[column]] = cells[column];
    table += line_of(cells);
  }
  io::write_file(folder / sweep_table_name, table);
  const std::string title =
      fmt::format("{}, over {}", settings.file.stem().string(), listed(plan.keys, "and"));
  std::vector<results::Chapter> chapters = overlays_of(plan, records);
  add_mode_charts(plan, records, chapters);
  report::write_report({title, settings.as_run, summary, {}, chapters}, folder, log);
}

}  // namespace curlew::studies

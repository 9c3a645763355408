#include "results/dataset.hpp"

#include "core/constants.hpp"
#include "io/tables/csv_writer.hpp"

namespace curlew::results {

std::vector<std::string> Dataset::columns() const {
  std::vector<std::string> all;
  for (const std::vector<Variable>* list : {&axes, &variables}) {
    for (const Variable& each : *list) all.insert(all.end(), each.columns.begin(), each.columns.end());
  }
  return all;
}

std::shared_ptr<const ResultTable> Dataset::table() const {
  return values ? values : std::make_shared<ResultTable>(folder, name);
}

std::vector<Figure> Dataset::figures() const {
  std::vector<Figure> all = own_figures ? own_figures(*this) : std::vector<Figure>{};
  for (const Variable& variable : variables) {
    if (variable.is_plotted) all.emplace_back(line_chart(*table(), axes.at(0), variable));
  }
  return all;
}

void Dataset::write_csv(const std::filesystem::path& to_folder) const {
  Dataset written{.axes = axes, .variables = variables};
  std::erase_if(written.variables, [](const Variable& variable) { return !variable.is_in_csv; });
  io::CsvWriter file(to_folder / (name + ".csv"), written.columns());
  values->for_each_row(written.columns(), values->all_rows(),
                       [&](std::span<const double> row) { file.add_row(row[0], row.subspan(1)); });
  file.flush();
}

Chart line_chart(const ResultTable& table, const Variable& axis, const Variable& variable) {
  std::vector<std::string> columns = variable.columns;
  columns.push_back(axis.columns.at(0));
  ResultTable::Columns values = table.read(columns, ResultTable::most_plotted_bytes);
  std::vector<double>& places = values.back();
  Chart chart{table.captioned(variable.label), {axis.label, axis.unit}, {variable.label, variable.unit}};
  if (constexpr double infrared = 1e13; axis.unit == "Hz" && !places.empty() && places[0] > infrared) {
    chart.x = {"wavelength in vacuum", "m"};
    for (double& place : places) place = si::c0 / place;
  }
  // The legend leaves out the names' common suffix, which is their unit.
  std::string_view ending = columns[0];
  for (const std::string& column : variable.columns) {
    while (!ending.empty() && !(ending.starts_with('_') && column.ends_with(ending))) ending.remove_prefix(1);
  }
  for (std::size_t i = 0; i < variable.columns.size(); ++i) {
    chart.series.push_back(
        {columns[i].substr(0, columns[i].size() - ending.size()), places, std::move(values[i])});
  }
  return chart;
}

}  // namespace curlew::results

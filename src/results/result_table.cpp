#include "results/result_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace curlew::results {

ResultTable::ResultTable(const std::filesystem::path& folder, const std::string& name)
    : path_(folder / (name + ".csv")),
      file_(std::in_place, path_, Origin{fmt::format("the result \"{}\"", excerpt(name))}),
      names_(file_->names()) {}

bool ResultTable::has(const std::string& column) const {
  return std::find(names().begin(), names().end(), column) != names().end();
}

io::CsvColumn ResultTable::column_of(const std::string& name) const {
  if (!has(name)) {
    throw InputError(Origin{path_.string()},
                     fmt::format("it has no column \"{}\", but {}.", excerpt(name), listed(names(), "and")));
  }
  return {static_cast<std::size_t>(std::find(names().begin(), names().end(), name) - names().begin()), 1};
}

void ResultTable::in_pieces(const Range& range, const std::function<void(const io::CsvRow&)>& visit) const {
  constexpr std::int64_t piece = 1 << 22;
  for (std::int64_t from = range.from; from < range.to; from += piece) {
    file_->for_each_row(from, std::min(range.to, from + piece), visit);
  }
}

void ResultTable::for_each_row(const std::vector<std::string>& columns, const Range& range,
                               const RowVisitor& visit) const {
  std::vector<io::CsvColumn> places(columns.size());
  std::ranges::transform(columns, places.begin(), [&](const std::string& name) { return column_of(name); });
  std::vector<double> values(columns.size());
  if (!file_) {
    for (std::int64_t row = range.from; row < range.to; ++row) {
      std::ranges::transform(places, values.begin(), [&](const io::CsvColumn& place) {
        return values_[row * names_.size() + place.index];
      });
      visit(values);
    }
    return;
  }
  in_pieces(range, [&](const io::CsvRow& row) {
    std::ranges::transform(places, values.begin(), [&](const io::CsvColumn& place) {
      return to_real(row.text(place)).value_or(row.text(place) == "inf" ? INFINITY : NAN);
    });
    visit(values);
  });
}

ResultTable::Columns ResultTable::read(const std::vector<std::string>& columns,
                                       std::int64_t most_bytes) const {
  Columns values(columns.size());
  const std::int64_t stretches = bytes() > most_bytes ? 200 : 1;
  for (std::int64_t i = 0; i < stretches; ++i) {
    const std::int64_t from = all_rows().from + i * (bytes() / stretches);
    for_each_row(columns, stretches == 1 ? all_rows() : Range{from, from + most_bytes / stretches},
                 [&](std::span<const double> row) {
                   for (std::size_t column = 0; column < row.size(); ++column) {
                     values[column].push_back(row[column]);
                   }
                 });
  }
  return values;
}

std::vector<std::string> ResultTable::read_text(const std::string& column) const {
  const io::CsvColumn place = column_of(column);
  std::vector<std::string> cells;
  in_pieces(all_rows(), [&](const io::CsvRow& row) { cells.emplace_back(row.text(place)); });
  return cells;
}

ResultTable::Range ResultTable::rows_around(const std::string& column, double low, double high) const {
  if (!file_) return all_rows();
  constexpr std::int64_t some_rows = 1 << 12;
  const auto bracket = [&](double wanted) {
    Range range = all_rows();
    while (range.to - range.from > 4 * some_rows) {
      const std::int64_t middle = (range.from + range.to) / 2;
      double found = 0;
      for_each_row({column}, {middle, middle + some_rows},
                   [&](std::span<const double> row) { found = row[0]; });
      range = found < wanted ? Range{middle, range.to} : Range{range.from, middle + some_rows};
    }
    return range;
  };
  return {bracket(low).from, bracket(high).to};
}

}  // namespace curlew::results

#include "results/result_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace curlew::results {
namespace {

std::filesystem::path file_of_result(const std::filesystem::path& folder, const std::string& name) {
  const std::filesystem::path text = folder / io::table_file(name, io::TableFormat::csv);
  const std::filesystem::path binary = folder / io::table_file(name, io::TableFormat::hdf5);
  return !exists(text) && exists(binary) ? binary : text;
}

double value_in(const io::CsvRow& row, const io::TableColumn& place) {
  return to_real(row.text(place)).value_or(row.text(place) == "inf" ? INFINITY : NAN);
}
double value_in(const io::ColumnRow& row, const io::TableColumn& place) { return row.raw_number(place); }

std::string text_in(const io::CsvRow& row, const io::TableColumn& place) {
  return std::string(row.text(place));
}
std::string text_in(const io::ColumnRow& row, const io::TableColumn& place) { return row.as_text(place); }

void visit_in_pieces(const io::TableFile& file, const std::vector<io::TableColumn>& places,
                     const ResultTable::Range& range, const auto& visit) {
  const auto* const binary = std::get_if<io::ColumnFile>(&file);
  std::vector<std::size_t> columns(places.size());
  std::ranges::transform(places, columns.begin(), &io::TableColumn::index);
  const std::int64_t piece = binary != nullptr ? 1 << 16 : 1 << 22;
  for (std::int64_t from = range.from; from < range.to; from += piece) {
    const std::int64_t to = std::min(range.to, from + piece);
    if (binary != nullptr) binary->load(from, to, columns);
    std::visit([&](const auto& own) { own.for_each_row(from, to, visit); }, file);
  }
}

}  // namespace

ResultTable::ResultTable(const std::filesystem::path& folder, const std::string& name)
    : path_(file_of_result(folder, name)),
      file_(io::open_table(path_, Origin{fmt::format("the result \"{}\"", excerpt(name))})),
      names_(std::visit([](const io::TableHeader& header) { return header.names(); }, *file_)) {}

ResultTable::Range ResultTable::all_rows() const {
  if (!file_) return {0, std::ssize(values_) / std::ssize(names_)};
  return std::visit([](const auto& file) { return Range{file.begin(), file.end()}; }, *file_);
}

std::int64_t ResultTable::bytes() const {
  if (!file_) return 0;
  const std::int64_t each = std::holds_alternative<io::CsvFile>(*file_) ? 1 : 8 * std::ssize(names_);
  return each * (all_rows().to - all_rows().from);
}

bool ResultTable::has(const std::string& column) const {
  return std::find(names().begin(), names().end(), column) != names().end();
}

io::TableColumn ResultTable::column_of(const std::string& name) const {
  if (!has(name)) {
    throw InputError(Origin{path_.string()},
                     fmt::format("it has no column \"{}\", but {}.", excerpt(name), listed(names(), "and")));
  }
  return {static_cast<std::size_t>(std::find(names().begin(), names().end(), name) - names().begin()), 1};
}

void ResultTable::for_each_row(const std::vector<std::string>& columns, const Range& range,
                               const RowVisitor& visit) const {
  std::vector<io::TableColumn> places(columns.size());
  std::ranges::transform(columns, places.begin(), [&](const std::string& name) { return column_of(name); });
  std::vector<double> values(columns.size());
  if (!file_) {
    for (std::int64_t row = range.from; row < range.to; ++row) {
      std::ranges::transform(places, values.begin(), [&](const io::TableColumn& place) {
        return values_[row * names_.size() + place.index];
      });
      visit(values);
    }
    return;
  }
  visit_in_pieces(*file_, places, range, [&](const auto& row) {
    std::ranges::transform(places, values.begin(),
                           [&](const io::TableColumn& place) { return value_in(row, place); });
    visit(values);
  });
}

ResultTable::Columns ResultTable::read(const std::vector<std::string>& columns,
                                       std::int64_t most_bytes) const {
  Columns values(columns.size());
  const std::int64_t stretches = bytes() > most_bytes ? 200 : 1;
  const Range all = all_rows();
  const std::int64_t stride = (all.to - all.from) / stretches;
  const std::int64_t each =
      stretches == 1 ? stride : most_bytes / stretches / (bytes() / (all.to - all.from));
  for (std::int64_t from = all.from; from < all.from + stretches * stride; from += stride) {
    for_each_row(columns, {from, from + each}, [&](std::span<const double> row) {
      for (std::size_t column = 0; column < row.size(); ++column) {
        values[column].push_back(row[column]);
      }
    });
  }
  return values;
}

std::vector<std::string> ResultTable::read_text(const std::string& column) const {
  const io::TableColumn place = column_of(column);
  std::vector<std::string> cells;
  visit_in_pieces(file_.value(), {place}, all_rows(),
                  [&](const auto& row) { cells.push_back(text_in(row, place)); });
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

// Tables in HDF5: a one-dimensional dataset for each column, or one dataset of records.
#pragma once

#include <cmath>
#include <filesystem>
#include <map>
#include <memory>
#include <variant>

#include "io/tables/csv_file.hpp"
#include "io/tables/table_format.hpp"

namespace curlew::io {

bool is_hdf5(const std::filesystem::path& path);
/// It is `hdf5` for a file of that kind, unless it is openPMD's, and otherwise `csv`. It throws nothing.
TableFormat format_of_table(const std::filesystem::path& path);

/// Some rows of one column. Only one of its three lists is in use.
struct LoadedColumn {
  std::vector<double> reals;
  std::vector<std::int64_t> integers;
  std::vector<char> bytes;                                ///< of text, or of an enumeration's values
  std::size_t width = 0;                                  ///< of each of those
  std::map<std::string, std::string, std::less<>> words;  ///< an enumeration's names, by their values' bytes
};

class ColumnFile;

/// It reads as a CsvRow does.
class ColumnRow {
 public:
  ColumnRow(const ColumnFile& file, const LoadedColumn* columns, std::int64_t index)
      : file_(&file), columns_(columns), index_(index) {}

  std::string_view text(const TableColumn& column) const;
  double number(const TableColumn& column) const {
    const double value = raw_number(column) * column.unit;
    if (!std::isfinite(value)) fail(column, "expected a finite number.");
    return value;
  }
  double number_or_nan(const TableColumn& column) const {
    return columns_[column.index].width == 0 && std::isnan(raw_number(column)) ? NAN : number(column);
  }
  /// The number as it is stored, or NaN for text.
  double raw_number(const TableColumn& column) const {
    const LoadedColumn& own = columns_[column.index];
    return !own.reals.empty()      ? own.reals[index_]
           : !own.integers.empty() ? static_cast<double>(own.integers[index_])
                                   : NAN;
  }
  std::int64_t integer(const TableColumn& column) const;
  /// The cell as CSV would have it.
  std::string as_text(const TableColumn& column) const;

  [[noreturn]] void fail(const std::string& problem) const;
  [[noreturn]] void fail(const TableColumn& column, const std::string& problem) const;

 private:
  const ColumnFile* file_;
  const LoadedColumn* columns_;
  std::int64_t index_;  // among the loaded rows
};

/// It reads as a CsvFile does, but its ranges count rows, and it reads only the columns that have been found.
class ColumnFile : public TableHeader {
 public:
  /// `origin` is where the user named the file.
  ColumnFile(const std::filesystem::path& path, const Origin& origin);

  static std::int64_t begin() { return 0; }
  /// Throws an InputError unless the columns that have been found are of one length.
  std::int64_t end() const;
  static constexpr std::int64_t usual_piece = 1 << 19;

  /// For one thread at a time. It does nothing if these are the rows that it has.
  void load(std::int64_t from, std::int64_t to) const { load(from, to, found()); }
  void load(std::int64_t from, std::int64_t to, const std::vector<std::size_t>& columns) const;
  /// Any thread may visit any of the rows that were loaded last.
  void for_each_row(std::int64_t from, std::int64_t to, const auto& visit) const {
    for (std::int64_t row = from; row < to; ++row) {
      visit(ColumnRow(*this, loaded_.data(), row - first_loaded_));
    }
  }

 private:
  friend class ColumnRow;
  struct Source;

  explicit ColumnFile(std::shared_ptr<const Source> source);

  std::shared_ptr<const Source> source_;
  mutable std::vector<LoadedColumn> loaded_;
  mutable std::int64_t first_loaded_ = 0, end_loaded_ = 0;
  mutable std::vector<std::size_t> loaded_columns_;
};

using TableFile = std::variant<CsvFile, ColumnFile>;

/// Tells the two by their content. `known_names` help to find the header of a text.
TableFile open_table(const std::filesystem::path& path, const Origin& origin,
                     const std::vector<std::string>& known_names = {});

}  // namespace curlew::io

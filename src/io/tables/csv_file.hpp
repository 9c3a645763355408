#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "io/tables/table_header.hpp"
#include "io/tables/table_layout.hpp"

namespace curlew::io {

class CsvFile;

/// One row's cells. Its errors name the file and the line.
class CsvRow {
 public:
  std::string_view text(const TableColumn& column) const { return cells_[column.index]; }
  double number(const TableColumn& column) const;
  /// As `number`, but gives NaN for a cell that is empty or reads "nan".
  double number_or_nan(const TableColumn& column) const;
  std::int64_t integer(const TableColumn& column) const;
  /// The row's byte offset in the file.
  std::int64_t offset() const { return offset_; }

  [[noreturn]] void fail(const std::string& problem) const;
  [[noreturn]] void fail(const TableColumn& column, const std::string& problem) const;

 private:
  friend class CsvFile;

  const CsvFile* file_ = nullptr;
  std::int64_t offset_ = 0;
  TableCells cells_;
};

/// The reader of all tables in text, with any separator. Any thread may read any range of rows.
class CsvFile : public TableHeader {
 public:
  /// Opens a table with a header, which is told from any title lines by the `known_names` of its columns.
  /// `origin` is where the user named the file.
  CsvFile(const std::filesystem::path& path, const Origin& origin,
          const std::vector<std::string>& known_names = {})
      : CsvFile(PlainFile(path, origin), known_names) {}
  CsvFile(const PlainFile& file, const std::vector<std::string>& known_names);
  /// Opens a table whose layout is known, for example from its format.
  CsvFile(PlainFile file, TableLayout layout);

  struct OpenRow {
    std::int64_t offset;
    std::vector<std::string> whole_cells;
  };
  /// The last row, if no line end follows it.
  std::optional<OpenRow> open_last_row() const;

  /// The byte range of the rows.
  std::int64_t begin() const { return layout_.begin; }
  std::int64_t end() const { return layout_.end; }

  /// How much of that range to read at a time.
  static constexpr std::int64_t usual_piece = 1 << 25;
  /// A binary table must load a range before its rows are visited. Text needs nothing.
  void load(std::int64_t /*from*/, std::int64_t /*to*/) const {}

  /// Visits the rows that start in the byte range [from, to).
  void for_each_row(std::int64_t from, std::int64_t to,
                    const std::function<void(const CsvRow&)>& visit) const;

 private:
  friend class CsvRow;

  /// Splits a line into the row's cells, and fails unless there is one for each column.
  void split(std::string_view line, CsvRow& row) const;

  PlainFile file_;
  TableLayout layout_;
};

}  // namespace curlew::io

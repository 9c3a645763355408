#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "core/units.hpp"
#include "io/tables/table_layout.hpp"

namespace curlew::io {

struct CsvColumn {
  std::size_t index;
  double unit;  ///< the factor to SI, or to eV
};

class CsvFile;

/// One row's cells. Its errors name the file and the line.
class CsvRow {
 public:
  std::string_view text(const CsvColumn& column) const { return cells_[column.index]; }
  double number(const CsvColumn& column) const;
  /// As `number`, but gives NaN for a cell that is empty or reads "nan".
  double number_or_nan(const CsvColumn& column) const;
  std::int64_t integer(const CsvColumn& column) const;
  /// The row's byte offset in the file.
  std::int64_t offset() const { return offset_; }

  [[noreturn]] void fail(const std::string& problem) const;
  [[noreturn]] void fail(const CsvColumn& column, const std::string& problem) const;

 private:
  friend class CsvFile;

  const CsvFile* file_ = nullptr;
  std::int64_t offset_ = 0;
  TableCells cells_;
};

/// The reader of all tables, with any separator. Any thread may read any range of rows.
class CsvFile {
 public:
  /// Opens a table with a header, which is told from any title lines by the `known_names` of its columns.
  /// `origin` is where the user named the file.
  CsvFile(const std::filesystem::path& path, const Origin& origin,
          const std::vector<std::string>& known_names = {})
      : CsvFile(PlainFile(path, origin), known_names) {}
  CsvFile(const PlainFile& file, const std::vector<std::string>& known_names);
  /// Opens a table whose layout is known, for example from its format.
  CsvFile(PlainFile file, TableLayout layout);

  /// The headings as they are written.
  const std::vector<std::string>& names() const { return names_; }

  /// Finds a column without a unit.
  std::optional<CsvColumn> find(std::string_view name) const;
  std::optional<CsvColumn> find(std::string_view name, const Quantity& kind) const;
  CsvColumn require(std::string_view name) const;
  CsvColumn require(std::string_view name, const Quantity& kind) const;

  /// The columns for x, y and z, with something before or after each letter.
  std::array<CsvColumn, 3> require_vector(const std::string& before, const std::string& after,
                                          const Quantity& kind) const;

  /// The names of the columns that nothing has looked for.
  std::vector<std::string> unread_columns() const;

  struct OpenRow {
    std::int64_t offset;
    std::vector<std::string> whole_cells;
  };
  /// The last row, if no line end follows it.
  std::optional<OpenRow> open_last_row() const;

  /// The byte range of the rows.
  std::int64_t begin() const { return layout_.begin; }
  std::int64_t end() const { return layout_.end; }

  /// Visits the rows that start in the byte range [from, to).
  void for_each_row(std::int64_t from, std::int64_t to,
                    const std::function<void(const CsvRow&)>& visit) const;

 private:
  friend class CsvRow;

  Origin header_line() const { return file_.line_at(layout_.header.value_or(0)); }
  /// Finds the column that passes the test, and marks it as read. Throws if two do.
  std::optional<std::size_t> find_one(std::string_view name,
                                      const std::function<bool(const ColumnHeading&)>& test) const;
  /// Splits a line into the row's cells, and fails unless there is one for each column.
  void split(std::string_view line, CsvRow& row) const;

  PlainFile file_;
  TableLayout layout_;
  std::vector<std::string> names_;
  mutable std::vector<std::size_t> found_;
};

}  // namespace curlew::io

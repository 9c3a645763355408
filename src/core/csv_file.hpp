#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "core/plain_file.hpp"
#include "core/units.hpp"

namespace curlew {

struct CsvColumn {
  std::size_t index;
  double unit;  ///< in SI, or in eV
};

class CsvFile;

/// One row's cells. Its errors name the file and the line.
class CsvRow {
 public:
  std::string_view text(const CsvColumn& column) const { return cells_[column.index]; }
  double number(const CsvColumn& column) const;
  /// The same, but "nan" is allowed.
  double number_or_nan(const CsvColumn& column) const;
  std::int64_t integer(const CsvColumn& column) const;

  [[noreturn]] void fail(const std::string& problem) const;
  [[noreturn]] void fail(const CsvColumn& column, const std::string& problem) const;

 private:
  friend class CsvFile;

  const CsvFile* file_ = nullptr;
  std::int64_t offset_ = 0;
  std::vector<std::string_view> cells_;
};

/// A table whose header names each column with its unit, as in x_cm. It is read in pieces, by any thread.
/// Commas, semicolons, tabs or blanks part the cells. A title, empty rows, and those that start with #, are
/// skipped.
class CsvFile {
 public:
  /// `origin` is where the user named it.
  CsvFile(const std::filesystem::path& path, const Origin& origin) : CsvFile(PlainFile(path, origin)) {}
  explicit CsvFile(PlainFile file);

  const std::vector<std::string>& names() const { return names_; }

  /// A column without a unit.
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

  /// The bytes that the rows take.
  std::int64_t begin() const { return begin_; }
  std::int64_t end() const { return end_; }

  /// The rows that start within these bytes.
  void for_each_row(std::int64_t from, std::int64_t to,
                    const std::function<void(const CsvRow&)>& visit) const;

 private:
  friend class CsvRow;

  Origin line_at(std::int64_t offset) const { return file_.line_at(offset); }
  std::optional<CsvColumn> find_one(std::string_view name, const Quantity* kind) const;

  PlainFile file_;
  char separator_ = ',';

  std::vector<std::string> names_;
  mutable std::vector<std::size_t> found_;
  std::int64_t header_ = 0, begin_ = 0, end_ = 0;
};

}  // namespace curlew

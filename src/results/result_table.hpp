#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "core/csv_file.hpp"

namespace curlew {

/// A CSV file that a run has written. Columns go by their whole names, and text reads as NaN.
class ResultTable {
 public:
  using Columns = std::vector<std::vector<double>>;
  using RowVisitor = std::function<void(std::span<const double> row)>;
  /// Of the file's bytes.
  struct Range {
    std::int64_t from, to;
  };

  ResultTable(const std::filesystem::path& folder, const std::string& name);

  const std::vector<std::string>& names() const { return file_.names(); }
  bool has(const std::string& column) const;
  std::int64_t bytes() const { return file_.end() - file_.begin(); }

  /// Of a longer file, it reads stretches that are spread evenly, and add up to `most_bytes`.
  Columns read(const std::vector<std::string>& columns,
               std::int64_t most_bytes = std::numeric_limits<std::int64_t>::max()) const;
  std::vector<std::string> read_text(const std::string& column) const;

  Range all_rows() const { return {file_.begin(), file_.end()}; }
  /// It holds the rows that have a value from `low` to `high`, in a column that ascends.
  Range rows_around(const std::string& column, double low, double high) const;
  void for_each_row(const std::vector<std::string>& columns, const Range& range,
                    const RowVisitor& visit) const;

 private:
  CsvColumn column_of(const std::string& name) const;
  void in_pieces(const Range& range, const std::function<void(const CsvRow&)>& visit) const;

  std::filesystem::path path_;
  CsvFile file_;
};

}  // namespace curlew

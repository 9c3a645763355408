#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/csv_file.hpp"

namespace curlew {

/// The rows of a result. They are in memory, or else in the CSV file to which a long result streams. Columns
/// go by their whole names, and text reads as NaN.
class ResultTable {
 public:
  using Columns = std::vector<std::vector<double>>;
  using RowVisitor = std::function<void(std::span<const double> row)>;
  /// Of a file's bytes, or of the rows in memory.
  struct Range {
    std::int64_t from, to;
  };

  /// Of a larger file, figures show a sample, so that the report takes no time beside the run.
  static constexpr std::int64_t most_plotted_bytes = 1 << 24;

  /// In memory, with no rows yet.
  explicit ResultTable(std::vector<std::string> names) : names_(std::move(names)) {}
  ResultTable(const std::filesystem::path& folder, const std::string& name);

  void add_row(std::span<const double> row) { values_.insert(values_.end(), row.begin(), row.end()); }

  const std::vector<std::string>& names() const { return names_; }
  bool has(const std::string& column) const;
  /// Those that it takes to read it from its file.
  std::int64_t bytes() const { return file_ ? file_->end() - file_->begin() : 0; }
  /// The caption of a figure that is drawn from `most_plotted_bytes` of it.
  std::string captioned(const std::string& caption) const {
    return caption + (bytes() > most_plotted_bytes ? ", from a sample of the rows" : "");
  }

  /// Of a longer file, it reads stretches that are spread evenly, and add up to `most_bytes`.
  Columns read(const std::vector<std::string>& columns,
               std::int64_t most_bytes = std::numeric_limits<std::int64_t>::max()) const;
  std::vector<std::string> read_text(const std::string& column) const;

  Range all_rows() const {
    return file_ ? Range{file_->begin(), file_->end()} : Range{0, std::ssize(values_) / std::ssize(names_)};
  }
  /// It holds the rows that have a value from `low` to `high`, in a column that ascends.
  Range rows_around(const std::string& column, double low, double high) const;
  void for_each_row(const std::vector<std::string>& columns, const Range& range,
                    const RowVisitor& visit) const;

 private:
  CsvColumn column_of(const std::string& name) const;
  void in_pieces(const Range& range, const std::function<void(const CsvRow&)>& visit) const;

  std::filesystem::path path_;
  std::optional<CsvFile> file_;
  std::vector<std::string> names_;
  std::vector<double> values_;  // row after row
};

}  // namespace curlew

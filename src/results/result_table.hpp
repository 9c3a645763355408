#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/columns/column_file.hpp"

namespace curlew::results {

/// The rows of a result. They are in memory, or else in the CSV or HDF5 file to which a long result streams.
/// Columns go by their whole names, and text reads as NaN.
class ResultTable {
 public:
  using Columns = std::vector<std::vector<double>>;
  using RowVisitor = std::function<void(std::span<const double> row)>;
  /// A range of a text's bytes, or else of rows.
  struct Range {
    std::int64_t from, to;
  };

  /// Figures show only a sample of a larger file, so that the report stays quick.
  static constexpr std::int64_t most_plotted_bytes = 1 << 24;

  /// In memory, with no rows yet.
  explicit ResultTable(std::vector<std::string> names) : names_(std::move(names)) {}
  ResultTable(const std::filesystem::path& folder, const std::string& name);

  void add_row(std::span<const double> row) { values_.insert(values_.end(), row.begin(), row.end()); }

  const std::vector<std::string>& names() const { return names_; }
  bool has(const std::string& column) const;
  /// The size of the rows in the file, or 0 if they are in memory.
  std::int64_t bytes() const;
  /// Adds a note to a figure's caption if the figure shows only a sample.
  std::string captioned(const std::string& caption) const {
    return caption + (bytes() > most_plotted_bytes ? ", from a sample of the rows" : "");
  }

  /// From a file above `most_bytes`, reads evenly spread stretches that add up to that size.
  Columns read(const std::vector<std::string>& columns,
               std::int64_t most_bytes = std::numeric_limits<std::int64_t>::max()) const;
  std::vector<std::string> read_text(const std::string& column) const;

  Range all_rows() const;
  /// A range that includes all rows with a value from `low` to `high`. The column must be ascending.
  Range rows_around(const std::string& column, double low, double high) const;
  void for_each_row(const std::vector<std::string>& columns, const Range& range,
                    const RowVisitor& visit) const;

 private:
  io::TableColumn column_of(const std::string& name) const;

  std::filesystem::path path_;
  std::optional<io::TableFile> file_;
  std::vector<std::string> names_;
  std::vector<double> values_;  // row after row
};

}  // namespace curlew::results

#pragma once

#include "particles/settings.hpp"

namespace curlew::particles {

/// A field map's rows, and whatever its file says about them.
struct MapTable {
  struct Column {
    std::string name;  ///< empty if it is not stated
    std::string unit;  ///< empty if it is not stated
    double factor = 1;
  };

  std::string file, format;
  std::vector<Column> columns;
  std::vector<double> values;       ///< row-major; NaN for a cell that holds no number
  std::vector<std::int64_t> lines;  ///< each row's line number
  std::optional<MapSymmetry> symmetry;
  std::vector<MapMirror> mirrors;
  /// The nodes along each of the first columns, if the file states them. A node without a row is then 0.
  std::vector<std::vector<double>> axes;
  std::vector<std::string> notes;  ///< for the log: how the file is understood

  int width() const { return static_cast<int>(columns.size()); }
  std::int64_t rows() const { return std::ssize(lines); }
  double at(std::int64_t row, int column) const { return values[row * width() + column]; }
};

/// Detects the format from the plain-text content. Returns nullopt if it does not look like a map.
std::optional<MapTable> parse_map(std::string_view content, const std::string& file);

/// Reads a file that the case names as a map at `origin`, so any table is accepted.
MapTable read_map(const std::filesystem::path& file, const Origin& origin);

}  // namespace curlew::particles

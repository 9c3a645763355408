#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/files/descriptor.hpp"

namespace curlew::io {

/// Writes a table of numbers with one header row. Each number has the fewest digits that read back exactly.
/// Any number of writers may exist at once, whatever the limit on open files.
class CsvWriter {
 public:
  CsvWriter(std::filesystem::path path, const std::vector<std::string>& columns);
  /// Appends to an existing table.
  explicit CsvWriter(std::filesystem::path path) : path_(std::move(path)) {}

  void add_row(double first, std::span<const double> rest);
  /// Writes the buffered rows, so that they survive a killed run, or throws. Call it after the last row too.
  void flush();

 private:
  void open(int flags);
  void close_if_scarce();

  std::filesystem::path path_;
  std::unique_ptr<Descriptor> file_;
  std::string pending_;
};

}  // namespace curlew::io

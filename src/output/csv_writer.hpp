#pragma once

#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <vector>

namespace curlew {

/// A table of numbers with one header row. Each number has the fewest digits that read back exactly.
class CsvWriter {
 public:
  CsvWriter(std::filesystem::path path, const std::vector<std::string>& columns);

  void add_row(double first, std::span<const double> rest);
  /// Hands the rows so far to the system, so that they outlive a killed run. Throws if that fails.
  void flush();

 private:
  std::filesystem::path path_;
  std::ofstream file_;
};

}  // namespace curlew

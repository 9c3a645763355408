#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>

#include "core/error.hpp"

namespace curlew {

/// Reads a file of any size from any place, through a small buffer. What it returns lasts until the next
/// call.
class FileReader {
 public:
  FileReader(std::filesystem::path path, std::int64_t offset, char line_end = '\n');

  std::int64_t offset() const { return buffer_offset_ + static_cast<std::int64_t>(next_); }
  void seek(std::int64_t offset);

  /// Fewer at the end of the file.
  std::string_view bytes(std::size_t count);
  /// Without its end. Nothing at the end of the file.
  std::optional<std::string_view> line();
  /// Whether the last line was cut off by the end of the file.
  bool line_lacks_its_end() const { return lacks_its_end_; }

 private:
  /// Reads until it holds so many bytes, or all that are left.
  void fill(std::size_t count);

  std::filesystem::path path_;
  std::ifstream file_;
  char line_end_;
  std::string buffer_;
  std::int64_t buffer_offset_ = 0;
  std::size_t next_ = 0;
  bool lacks_its_end_ = false;
};

/// The file's name, and the number of the line that holds this byte.
Origin line_at(const std::filesystem::path& path, std::int64_t offset, char line_end = '\n');

/// Throws an InputError, which says why, unless this is a regular file that can be read.
std::int64_t size_of_input(const std::filesystem::path& path, const Origin& origin);

}  // namespace curlew

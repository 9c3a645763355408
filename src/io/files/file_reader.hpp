#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "io/files/plain_file.hpp"

namespace curlew::io {

/// A buffered sequential reader that starts at any offset. A returned view lasts until the next call.
class FileReader {
 public:
  FileReader(PlainFile file, std::int64_t offset) : file_(std::move(file)), buffer_offset_(offset) {}

  const PlainFile& source() const { return file_; }
  std::int64_t offset() const { return buffer_offset_ + static_cast<std::int64_t>(next_); }
  void seek(std::int64_t offset);

  /// The next `count` bytes, or fewer at the end of the file.
  std::string_view bytes(std::size_t count);
  /// The next line without its terminator, or nullopt at the end of the file.
  std::optional<std::string_view> line();
  /// Whether the last line was cut off by the end of the file.
  bool line_lacks_its_end() const { return lacks_its_end_; }

 private:
  std::int64_t buffer_end() const { return buffer_offset_ + std::ssize(buffer_); }
  /// Reads until the buffer holds `count` bytes, or all that are left.
  void fill(std::size_t count);

  PlainFile file_;
  std::string buffer_;
  std::int64_t buffer_offset_;
  std::size_t next_ = 0;
  bool lacks_its_end_ = false;
};

}  // namespace curlew::io

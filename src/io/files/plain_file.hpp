#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/error.hpp"
#include "io/files/descriptor.hpp"

namespace curlew::io {

/// Thread-safe random access to a table file of any size, normalised as by PlainText. A file that needs
/// converting is converted into a temporary file first.
class PlainFile {
 public:
  /// `origin` is where the user named it. Throws an InputError, which says why, if it cannot be read.
  PlainFile(const std::filesystem::path& path, const Origin& origin);
  /// Wraps text in memory that is already normalised. The text must outlive the result.
  static PlainFile of_text(std::string_view text, std::string name) { return {std::move(name), text}; }

  const std::string& name() const { return name_; }
  std::int64_t size() const { return size_; }

  /// Appends `count` bytes to `to`, or all that are left.
  void read(std::int64_t from, std::int64_t count, std::string& to) const;
  std::string read(std::int64_t from, std::int64_t count) const;

  /// The file's name, and the number of the line that holds this byte.
  Origin line_at(std::int64_t offset) const;

 private:
  PlainFile(std::string name, std::string_view text)
      : name_(std::move(name)), text_(text), size_(std::ssize(text)) {}

  std::string name_;
  std::shared_ptr<const Descriptor> file_;
  std::string_view text_;  // if there is no file
  std::int64_t start_ = 0, size_ = 0;
};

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

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "core/immovable.hpp"

namespace curlew::io {

/// A file descriptor for positional I/O, so that several threads or processes can share the file.
class Descriptor : Immovable {
 public:
  /// Takes the flags of open(2). If opening fails, errno says why.
  Descriptor(std::filesystem::path path, int flags);
  ~Descriptor();

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }
  std::int64_t size() const;

  // These three throw an Error that names the file.
  /// `read` returns the number of bytes read, which is below `count` only at the end of the file.
  std::size_t read(std::int64_t offset, char* to, std::size_t count) const;
  void write(std::int64_t offset, std::string_view bytes) const;
  /// A network file system may report a full disk only here.
  void close();

 private:
  std::filesystem::path path_;
  int number_;
};

}  // namespace curlew::io

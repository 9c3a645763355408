#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace curlew {

/// An incremental CRC-32, by zlib.
class Checksum {
 public:
  void add(std::string_view bytes);
  template <class T>
  void add_bytes_of(std::span<const T> values) {
    add({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }
  /// Extends this checksum as if the bytes of `later` had been added.
  void append(const Checksum& later);

  std::int64_t value() const { return crc_; }

 private:
  std::int64_t crc_ = 0, bytes_ = 0;
};

}  // namespace curlew

#include "core/checksum.hpp"

#include <zlib.h>

namespace curlew {

void Checksum::add(std::string_view bytes) {
  if (bytes.empty()) return;  // zlib resets the CRC when given a null pointer
  crc_ = static_cast<std::int64_t>(crc32_z(crc_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
  bytes_ += std::ssize(bytes);
}

void Checksum::append(const Checksum& later) {
  crc_ = static_cast<std::int64_t>(crc32_combine(crc_, later.crc_, later.bytes_));
  bytes_ += later.bytes_;
}

}  // namespace curlew

// Flattens values into a message between ranks of one program, and back. It is not a file format.
// A struct that is not plain data takes part through a member `template <class A> void visit(A& archive)`,
// which passes its fields to `archive(...)`.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

namespace curlew {
namespace archive_detail {

template <class Archive, class T>
void transfer(Archive& archive, T& value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    archive.bytes(&value, sizeof(T));
  } else if constexpr (requires { value.visit(archive); }) {
    value.visit(archive);
  } else {
    std::size_t size = value.size();
    archive.bytes(&size, sizeof(size));
    value.resize(size);
    if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
      if (size > 0) archive.bytes(value.data(), size * sizeof(typename T::value_type));
    } else {
      for (auto& item : value) transfer(archive, item);
    }
  }
}

struct Writer {
  std::string message;

  void bytes(const void* from, std::size_t count) { message.append(static_cast<const char*>(from), count); }
  void operator()(auto&... values) { (transfer(*this, values), ...); }
};

struct Reader {
  std::string_view message;

  void bytes(void* to, std::size_t count) {
    std::memcpy(to, message.data(), count);
    message.remove_prefix(count);
  }
  void operator()(auto&... values) { (transfer(*this, values), ...); }
};

}  // namespace archive_detail

template <class T>
std::string to_message(T value) {
  archive_detail::Writer writer;
  writer(value);
  return std::move(writer.message);
}

template <class T>
T from_message(std::string_view message) {
  T value;
  archive_detail::Reader{message}(value);
  return value;
}

}  // namespace curlew

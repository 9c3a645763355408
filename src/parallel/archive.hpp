// The encoding of messages between the ranks of one program. Plain data is copied as it lies in memory, so
// this is not a file format. Other types go through core/serialize.hpp.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "core/serialize.hpp"

namespace curlew::parallel {

struct MessageWriter {
  std::string message;

  void operator()(auto&... values) { (traverse(*this, values), ...); }

  template <class T>
  requires std::is_trivially_copyable_v<T>
  void transfer(const T* values, std::size_t count) {
    message.append(reinterpret_cast<const char*>(values), count * sizeof(T));
  }
};

struct MessageReader {
  std::string_view unread;

  void operator()(auto&... values) { (traverse(*this, values), ...); }

  template <class T>
  requires std::is_trivially_copyable_v<T>
  void transfer(T* values, std::size_t count) {
    std::memcpy(static_cast<void*>(values), unread.data(), count * sizeof(T));
    unread.remove_prefix(count * sizeof(T));
  }
};

template <class T>
std::string to_message(T value) {
  MessageWriter writer;
  writer(value);
  return std::move(writer.message);
}

template <class T>
T from_message(std::string_view message) {
  T value;
  MessageReader{message}(value);
  return value;
}

}  // namespace curlew::parallel

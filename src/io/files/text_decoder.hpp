#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace curlew::io {

/// Converts a file's bytes to UTF-8 incrementally. ICU detects the encoding, and does the conversion.
class TextDecoder {
 public:
  /// `head` is the start of the file.
  explicit TextDecoder(std::string_view head);
  ~TextDecoder();
  TextDecoder(const TextDecoder&) = delete;
  TextDecoder& operator=(const TextDecoder&) = delete;

  bool is_utf8() const;
  /// The size of the byte-order mark, which is not part of the text.
  std::size_t mark_size() const { return mark_size_; }

  /// Invalid bytes become U+FFFD. After the last piece, the decoder is ready for another text.
  std::string decode(std::string_view piece, bool is_last);

 private:
  struct Converter;

  std::unique_ptr<Converter> converter_;
  std::size_t mark_size_ = 0;
};

}  // namespace curlew::io

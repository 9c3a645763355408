#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "core/immovable.hpp"
#include "io/files/decimal_commas.hpp"

namespace curlew::io {

enum class TextKind { prose, table };

/// Normalises a file's text for the readers: UTF-8 with no byte-order mark, a line feed at each line's end
/// and, in a table, decimal points. Line numbers are preserved, and binary files are left unchanged.
class PlainText : Immovable {
 public:
  static constexpr std::size_t head_size = 1 << 16;

  /// Detects the encoding and conventions from `head`, the start of the file.
  PlainText(std::string_view head, std::string file, TextKind kind);

  /// The size of the byte-order mark, which is not part of the text.
  std::size_t mark_size() const { return mark_size_; }
  bool is_plain_after_the_mark() const { return !is_encoded_ && !has_bare_returns_ && !commas_; }

  /// Converts the next piece of the text that follows the byte-order mark.
  std::string convert(std::string_view piece, bool is_last);

 private:
  class Decoder;

  std::string file_;
  std::shared_ptr<Decoder> decoder_;
  std::size_t mark_size_;
  bool is_encoded_ = false, has_bare_returns_ = false;
  std::optional<DecimalCommas> commas_;
  std::string open_line_;
};

std::string plain_text(std::string content, const std::string& file, TextKind kind);

/// `origin` is where the user named it.
std::string read_plain_text(const std::filesystem::path& path, const Origin& origin, TextKind kind);

}  // namespace curlew::io

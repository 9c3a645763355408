#include "core/plain_text.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <utility>

#include "core/files.hpp"

namespace curlew {
namespace {

std::shared_ptr<void> decoder_from(const char* encoding) {
  iconv_t handle = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(handle) == -1) {
    throw Error(fmt::format("this system cannot decode {}. Save the file as UTF-8.", encoding));
  }
  return {handle, iconv_close};
}

/// Leaves a character that is cut off in `bytes`. Nothing, if they are not of this encoding.
std::optional<std::string> decode(const std::shared_ptr<void>& decoder, std::string& bytes) {
  std::string text(3 * bytes.size(), 0);
  char* from = bytes.data();
  char* to = text.data();
  std::size_t left = bytes.size(), room = text.size();
  if (iconv(decoder.get(), &from, &left, &to, &room) == static_cast<std::size_t>(-1) && errno != EINVAL) {
    return std::nullopt;
  }
  bytes.erase(0, bytes.size() - left);
  text.resize(text.size() - room);
  return text;
}

/// Whether it starts with letters of UTF-16, whose zeros are at these places.
bool has_wide_letters(std::string_view head, std::size_t zeros_at) {
  constexpr std::size_t looked_at = 16;
  for (std::size_t i = 0; i < looked_at; ++i) {
    if (i == head.size() || (head[i] == 0) != (i % 2 == zeros_at)) return false;
  }
  return true;
}

}  // namespace

PlainText::PlainText(std::string_view head, std::string file, TextKind kind) : file_(std::move(file)) {
  head = head.substr(0, head_size);
  const bool is_little = head.starts_with("\xff\xfe"), is_big = head.starts_with("\xfe\xff");
  mark_size_ = is_little || is_big ? 2 : head.starts_with("\xef\xbb\xbf") ? 3 : 0;
  const char* encoding = is_little || has_wide_letters(head, 1) ? "UTF-16LE"
                         : is_big || has_wide_letters(head, 0)  ? "UTF-16BE"
                                                                : nullptr;
  if (encoding == nullptr && head.find('\0') != std::string_view::npos) return;

  std::string bytes(head.substr(mark_size_));
  std::optional<std::string> text = decode(decoder_from(encoding != nullptr ? encoding : "UTF-8"), bytes);
  if (!text && encoding == nullptr) encoding = "WINDOWS-1252";
  if (encoding != nullptr) decoder_ = decoder_from(encoding);

  std::string start = text.value_or(bytes);
  has_bare_returns_ = start.find('\n') == std::string::npos && start.find('\r') != std::string::npos;
  if (has_bare_returns_) std::replace(start.begin(), start.end(), '\r', '\n');
  if (kind == TextKind::table && DecimalCommas::may_be_in(start)) commas_.emplace();
}

std::string PlainText::convert(std::string_view piece, bool is_last) {
  undecoded_ += piece;
  std::optional<std::string> text = decoder_ ? decode(decoder_, undecoded_) : std::exchange(undecoded_, {});
  if (!text || (is_last && !undecoded_.empty())) {
    throw InputError(Origin{file_},
                     "it is cut off, or its text is in no encoding that curlew knows. Save it as UTF-8.");
  }
  if (has_bare_returns_) std::replace(text->begin(), text->end(), '\r', '\n');
  if (!commas_) return std::move(*text);

  std::string lines = std::exchange(open_line_, {}) + *text;
  if (const std::size_t whole = lines.rfind('\n') + 1; !is_last && whole > 0) {
    open_line_ = lines.substr(whole);
    lines.resize(whole);
  }
  commas_->replace(lines);
  if (is_last) commas_->finish(file_);
  return lines;
}

std::string plain_text(std::string content, const std::string& file, TextKind kind) {
  PlainText plain(content, file, kind);
  content.erase(0, plain.mark_size());
  if (plain.is_plain_after_the_mark()) return content;
  return plain.convert(content, true);
}

std::string read_plain_text(const std::filesystem::path& path, const Origin& origin, TextKind kind) {
  return plain_text(read_file(path, origin), path.string(), kind);
}

}  // namespace curlew

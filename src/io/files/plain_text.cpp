#include "io/files/plain_text.hpp"

#include <algorithm>
#include <utility>

#include "io/files/files.hpp"

namespace curlew::io {

PlainText::PlainText(std::string_view head, std::string file, TextKind kind)
    : file_(std::move(file)), decoder_(head.substr(0, head_size)) {
  std::string start = decoder_.decode(head.substr(0, head_size).substr(mark_size()), true);
  if (start.find('\0') != std::string::npos) return;  // A NUL marks a binary file.

  is_encoded_ = !decoder_.is_utf8();
  has_bare_returns_ = start.find('\n') == std::string::npos && start.find('\r') != std::string::npos;
  if (has_bare_returns_) std::replace(start.begin(), start.end(), '\r', '\n');
  if (kind == TextKind::table && DecimalCommas::may_be_in(start)) commas_.emplace();
}

std::string PlainText::convert(std::string_view piece, bool is_last) {
  std::string text = is_encoded_ ? decoder_.decode(piece, is_last) : std::string(piece);
  if (has_bare_returns_) std::replace(text.begin(), text.end(), '\r', '\n');
  if (!commas_) return text;

  std::string lines = std::exchange(open_line_, {}) + text;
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

}  // namespace curlew::io

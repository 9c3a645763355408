#include "mesh/read/scanner.hpp"

#include <utility>

#include "core/text.hpp"

namespace curlew::mesh {

bool Scanner::at_end() {
  while (position_ < content_.size() && is_blank(content_[position_])) ++position_;
  return position_ == content_.size();
}

bool Scanner::next_is(std::string_view text) {
  if (at_end()) fail_at_end();
  return content_.substr(position_).starts_with(text);
}

std::string_view Scanner::word() {
  if (at_end()) fail_at_end();
  mark_ = position_;
  while (position_ < content_.size() && !is_blank(content_[position_])) ++position_;
  return content_.substr(mark_, position_ - mark_);
}

bool Scanner::at_end_of_line() const {
  const std::size_t next = content_.find_first_not_of(" \t", position_);
  return next == std::string_view::npos || content_[next] == '\r' || content_[next] == '\n';
}

std::string_view Scanner::line() {
  if (position_ == content_.size()) fail_at_end();
  mark_ = position_;
  const std::size_t end = std::min(content_.find_first_of("\r\n", position_), content_.size() - 1);
  position_ = end + (content_.substr(end, 2) == "\r\n" ? 2 : 1);
  return trim(content_.substr(mark_, position_ - mark_));
}

std::int64_t Scanner::integer(std::string_view what) {
  const std::string_view text = word();
  const auto value = to_integer(text);
  if (!value) fail_on_word(what, text);
  return *value;
}

double Scanner::real(std::string_view what) {
  const std::string_view text = word();
  const auto value = to_real(text);
  if (!value) fail_on_word(what, text);
  return *value;
}

void Scanner::expect(std::string_view text) {
  if (const std::string_view found = word(); found != text) fail_on_word(text, found);
}

void Scanner::skip_past_line(std::string_view text) {
  while (!line().starts_with(text)) {
  }
}

std::int64_t Scanner::checked_count(std::int64_t count) const {
  if (count < 0) fail("a count is {}. Export the mesh again.", count);
  if (std::cmp_greater(count, content_.size() - position_)) {
    fail(
        "{} announces {} entries, but only {} bytes follow, so the file is cut off, or that "
        "count is wrong. Copy or export it again.",
        section_, count, content_.size() - position_);
  }
  return count;
}

int Scanner::narrowed(std::int64_t number) const {
  if (!std::in_range<int>(number) || !std::in_range<int>(-number)) {
    fail("the number {} is too large here. Export the mesh again.", number);
  }
  return static_cast<int>(number);
}

Origin Scanner::origin_at(std::size_t position) const {
  if (counts_bytes_) return {fmt::format("{}, byte {}", file_name_, position)};
  const auto line = 1 + std::count(content_.begin(), content_.begin() + position, '\n');
  return {fmt::format("{}:{}", file_name_, line)};
}

void Scanner::fail_at_end() const {
  throw InputError(
      origin_at(content_.empty() ? 0 : content_.size() - 1),
      fmt::format("the file ends inside {}, so it is cut off. Copy or export it again.", section_));
}

void Scanner::fail_on_word(std::string_view expected, std::string_view found) const {
  fail("expected {} in {}, but found \"{}\". Export the mesh again.", expected, section_, excerpt(found));
}

}  // namespace curlew::mesh

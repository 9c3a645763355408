#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace curlew::mesh {

/// Reads words, lines and raw numbers from a file's content. Its errors say where they arose.
class Scanner {
 public:
  Scanner(std::string_view content, std::string file_name)
      : content_(content), file_name_(std::move(file_name)) {}

  /// Names the part being read, for the message if the file ends there.
  void enter(std::string_view section) { section_ = section; }
  /// From here on, errors cite byte offsets, since lines mean nothing in a binary file.
  void count_bytes() { counts_bytes_ = true; }

  /// Whether only blanks remain.
  bool at_end();
  bool at_end_of_line() const;
  /// Whether the next word starts with `text`.
  bool next_is(std::string_view text);

  std::string_view word();
  /// The rest of this line, trimmed.
  std::string_view line();
  /// `what` names the number in a message: "a node number".
  std::int64_t integer(std::string_view what);
  double real(std::string_view what);
  void expect(std::string_view text);
  /// Moves past the next line that starts with `text`.
  void skip_past_line(std::string_view text);

  template <class T>
  T raw(bool swap_bytes) {
    if (content_.size() - position_ < sizeof(T)) fail_at_end();
    std::array<char, sizeof(T)> bytes{};
    std::memcpy(bytes.data(), content_.data() + position_, sizeof(T));
    if (swap_bytes) std::reverse(bytes.begin(), bytes.end());
    mark_ = position_;
    position_ += sizeof(T);
    return std::bit_cast<T>(bytes);
  }

  /// Checks a count of entries against the remaining bytes, since each entry takes at least one.
  std::int64_t checked_count(std::int64_t count) const;
  /// Checks that a number fits an int.
  int narrowed(std::int64_t number) const;

  /// Throws an InputError that cites what was read last.
  template <class... Values>
  [[noreturn]] void fail(fmt::format_string<const Values&...> problem, const Values&... values) const {
    // If the bad word runs into the end of the file, the real fault is that the file is truncated.
    if (position_ == content_.size() && !content_.ends_with('\n') && !content_.ends_with('\r')) fail_at_end();
    throw InputError(origin_at(mark_), fmt::format(problem, values...));
  }

 private:
  Origin origin_at(std::size_t position) const;
  [[noreturn]] void fail_at_end() const;
  [[noreturn]] void fail_on_word(std::string_view expected, std::string_view found) const;

  std::string_view content_;
  std::string file_name_;
  std::string section_ = "its header";
  bool counts_bytes_ = false;
  std::size_t position_ = 0;
  std::size_t mark_ = 0;
};

}  // namespace curlew::mesh

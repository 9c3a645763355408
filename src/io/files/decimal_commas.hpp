#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace curlew::io {

/// Turns the decimal commas in the rows of a table into points, line after line.
class DecimalCommas {
 public:
  /// Whether a file that starts with `head` may have decimal commas.
  static bool may_be_in(std::string_view head);

  /// Converts the file's next lines in place. They must be complete lines.
  void replace(std::string& lines);
  /// Throws an InputError if a number such as 1,234 is still ambiguous at the end of the file.
  void finish(const std::string& file) const;

 private:
  /// The evidence so far on how the file uses the comma, or the point.
  struct Mark {
    bool is_decimal = false;
    std::string doubtful;  // the first number in which it may group thousands
    std::int64_t line = 0;

    bool is_used() const { return is_decimal || !doubtful.empty(); }
  };

  Mark comma_, point_;
  bool has_semicolons_ = false;
  std::int64_t line_ = 0;
};

}  // namespace curlew::io

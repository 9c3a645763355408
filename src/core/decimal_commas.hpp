#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace curlew {

/// Turns the decimal commas in the rows of a table into points, line after line.
class DecimalCommas {
 public:
  /// Whether a file that starts like this may have any.
  static bool may_be_in(std::string_view head);

  /// `lines` are the next whole ones.
  void replace(std::string& lines);
  /// Throws an InputError if a number such as 1,234 may as well have been a thousand times larger.
  void finish(const std::string& file) const;

 private:
  /// What has been seen of the comma, or of the point.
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

}  // namespace curlew

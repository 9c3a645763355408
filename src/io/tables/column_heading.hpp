#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace curlew::io {

/// A column's heading, such as x_cm, "x (cm)", "x [cm]", "x / cm" or "x in cm".
struct ColumnHeading {
  std::string text;  ///< as it is written
  std::string name;
  std::string unit;  ///< empty if none is stated; text in brackets may be an unknown unit

  static ColumnHeading parse(std::string_view text);

  bool is_named(std::string_view wanted) const;
};

/// Normalises a name for comparison: B_x, "B x" and BX all give bx.
std::string column_key(std::string_view name);

/// The headings in a line with this separator, without the empty ones at its end.
std::vector<ColumnHeading> headings_in(std::string_view line, char separator);
/// The headings of columns that are separated by two blanks or more, so a heading may hold single blanks.
std::vector<ColumnHeading> aligned_headings_in(std::string_view line);

}  // namespace curlew::io

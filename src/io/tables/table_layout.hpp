#pragma once

#include <cstdint>
#include <optional>

#include "io/files/plain_file.hpp"
#include "io/tables/column_heading.hpp"
#include "io/tables/table_cells.hpp"

namespace curlew::io {

/// An upper bound on the length of a table's line, in bytes.
inline constexpr std::int64_t longest_table_line = 1 << 16;
inline constexpr std::string_view usual_comment_marks = "#%";

/// Where a table lies in its file, as byte offsets, and what its columns are.
struct TableLayout {
  std::vector<ColumnHeading> columns;  ///< unnamed if there is no header
  char separator = any_gap;
  std::optional<std::int64_t> header;
  std::int64_t begin = 0, end = 0;  ///< of the rows
  std::string_view comment_marks = usual_comment_marks;
  std::size_t optional_columns = 0;  ///< a row may omit this many last columns, which are then 0
};

/// Finds the header among titles, comments and rows of units, by its width and by the names that the reader
/// knows. There are no columns if the file starts with neither a header nor rows of numbers.
TableLayout find_layout(const PlainFile& file, const std::vector<std::string>& known_names);

/// Splits the header with whichever separator gives one heading for each cell of `row`, if any does.
std::optional<TableLayout> layout_under(std::string_view header, std::string_view row);

/// Counts the lines after byte `from` that are neither skipped nor a full row of numbers. This tells a table
/// from a mesh, which has sections of several widths.
std::int64_t count_stray_lines(const PlainFile& file, const TableLayout& layout, std::int64_t from);

}  // namespace curlew::io

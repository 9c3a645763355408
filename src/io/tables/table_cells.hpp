// Splits one line of a table into cells.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace curlew::io {

using TableCells = std::vector<std::string_view>;

/// As a separator, it stands for any run of blanks, commas and semicolons.
inline constexpr char any_gap = ' ';

/// Guesses the separator: a semicolon, tab, comma or bar outside quotes, or else `any_gap`.
char separator_of(std::string_view line);

/// The cells lose their quotes and the blanks around them, and a comment after the last is left out.
void split_cells(std::string_view line, char separator, TableCells& cells);
TableCells split_cells(std::string_view line, char separator);

/// Drops the empty cells that only pad a row, and returns whether `width` cells remain.
bool trim_to_width(TableCells& cells, char separator, std::size_t width);

/// The text after the comment marks, if the line is a comment.
std::optional<std::string_view> comment_in(std::string_view line, std::string_view marks);

/// Whether the line is empty, a comment, or a rule such as "-----".
bool holds_no_cells(std::string_view line, std::string_view comment_marks);

/// A finite number, or NaN for a cell that is empty or reads "nan". Any other cell gives nullopt.
std::optional<double> number_in_cell(std::string_view cell);

}  // namespace curlew::io

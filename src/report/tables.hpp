// Text and tables for a page. All that goes in is taken as plain text.
#pragma once

#include <string>
#include <vector>

#include "results/result_table.hpp"
#include "results/summary_file.hpp"

namespace curlew {

std::string paragraph(std::string_view text);

/// Nothing without rows. A long one is cut short, and says so.
std::string table_of_columns(const std::vector<std::string>& names, const ResultTable::Columns& columns);

/// An object's plain values as a list, its arrays of numbers as one table, and its arrays of objects as one
/// each.
std::string tables_of_facts(const Json& facts);

}  // namespace curlew

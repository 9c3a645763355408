// Text and tables for a page. All that goes in is taken as plain text.
#pragma once

#include <string>
#include <vector>

#include "results/summary_file.hpp"

namespace curlew {

std::string paragraph(std::string_view text);

/// An object's plain values as a list, its arrays of numbers as one table, and its arrays of objects as one
/// each.
std::string tables_of_facts(const Json& facts);

}  // namespace curlew

// Text and tables for a page. All that goes in is taken as plain text.
#pragma once

#include <string>
#include <vector>

#include "results/summary_file.hpp"

namespace curlew::report {

std::string paragraph(std::string_view text);

/// Shows an object's scalars as a list, its numeric arrays as one table, and each array of objects as
/// another.
std::string tables_of_facts(const results::Json& facts);

}  // namespace curlew::report

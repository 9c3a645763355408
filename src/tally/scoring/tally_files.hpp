#pragma once

#include "tally/scoring/tally.hpp"

namespace curlew::tally {

/// The names, without endings, that a tally's files may take.
std::vector<std::string> file_names_of(const std::string& tally_name);

/// Call this on the root. Each file gets its final name only when it is complete.
void write_tally(const TallySettings& settings, const Cells& cells, const TallyResult& result,
                 const std::filesystem::path& folder);

}  // namespace curlew::tally

#pragma once

#include "tally/scoring/tally.hpp"

namespace curlew::tally {

/// Call this on the root. Each file gets its final name only when it is complete.
void write_tally(const TallySettings& settings, const Cells& cells, const TallyResult& result,
                 const std::filesystem::path& folder);

}  // namespace curlew::tally

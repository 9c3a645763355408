#pragma once

#include "tally/readers/ptrac_header.hpp"
#include "tally/readers/track_file.hpp"

namespace curlew::tally {

std::unique_ptr<TrackFile> open_ptrac(const PtracHeader& header, std::int64_t file_size);

}  // namespace curlew::tally

#pragma once

#include "tally/ptrac_header.hpp"
#include "tally/track_file.hpp"

namespace curlew {

std::unique_ptr<TrackFile> open_ptrac(const PtracHeader& header, std::int64_t file_size);

}  // namespace curlew

// Track files with one segment a row.
#pragma once

#include "tally/track_file.hpp"

namespace curlew {

/// CSV, or plain rows of x y z u v w length E. `head` is the start of the file. Null if it is neither.
std::unique_ptr<TrackFile> find_row_tracks(const TrackFileSettings& settings, std::string_view head,
                                           std::int64_t file_size);

}  // namespace curlew

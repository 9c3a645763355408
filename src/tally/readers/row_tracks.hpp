// Track files with one segment a row.
#pragma once

#include "io/files/plain_file.hpp"
#include "tally/readers/track_file.hpp"

namespace curlew::tally {

/// CSV, or plain rows of x y z u v w length E. Null if it is neither.
std::unique_ptr<TrackFile> find_row_tracks(const TrackFileSettings& settings, const io::PlainFile& file);

}  // namespace curlew::tally

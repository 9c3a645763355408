#pragma once

#include <functional>
#include <span>

#include "parallel/communicator.hpp"
#include "tally/track_file.hpp"

namespace curlew {

/// What takes the histories of a file, on the calling thread.
struct HistorySink {
  /// `starts` has each one's first segment, and then the end.
  std::function<void(std::span<const Segment>, std::span<const std::int64_t> starts)> add;
  std::function<void(std::span<const Segment>)> add_to_long_history;
  std::function<void(bool is_whole)> end_long_history;
};

/// Streams this rank's share of the file, with all threads and in bounded memory. Returns the facts of the
/// whole file, and warns of them. All ranks must call it.
TrackFacts stream_tracks(const TrackFile& file, const std::string& name, const HistorySink& sink,
                         const Communicator& ranks, Log& log);

}  // namespace curlew

#pragma once

#include <functional>
#include <span>

#include "parallel/communicator.hpp"
#include "tally/readers/track_file.hpp"

namespace curlew::tally {

/// The callbacks that receive a file's histories, on the calling thread.
struct HistorySink {
  /// `starts` has each history's first segment, and then the end.
  std::function<void(std::span<const Segment>, std::span<const std::int64_t> starts)> add;
  std::function<void(std::span<const Segment>)> add_to_long_history;
  std::function<void(bool is_whole)> end_long_history;
};

/// How far all ranks together have got in a file.
struct StreamPlace {
  std::int64_t bytes = 0;
  TrackFacts facts;

  friend void serialize(auto& archive, StreamPlace& place) {
    TrackFacts& own = place.facts;
    archive(place.bytes, own.histories, own.segments, own.length, own.weighted_length, own.types,
            own.cut_histories, own.dropped_histories, own.falling_numbers);
  }
};

/// Collective. Streams the file from `place` on in bounded memory, in rounds that the ranks and their threads
/// share. It stops early if `goes_on` returns false after a round, and otherwise warns of any flaws.
StreamPlace stream_tracks(const TrackFile& file, const std::string& name, const HistorySink& sink,
                          const parallel::Communicator& ranks, Log& log, StreamPlace place = {},
                          const std::function<bool(const StreamPlace&)>& goes_on = {});

}  // namespace curlew::tally

#pragma once

#include "fit/settings.hpp"
#include "fit/track_fit.hpp"
#include "parallel/communicator.hpp"

namespace curlew::fit {

/// Empty if the two are one point, or not finite.
std::optional<Wire> wire_between(const Point& from, const Point& to);

struct TrackHit {
  std::int64_t track;  ///< the index among this rank's tracks
  Hit hit;
};

/// One rank's tracks. Each rank has a contiguous range of the guesses, in rank order.
struct FitInput {
  std::vector<Wire> wires;
  std::vector<std::int64_t> wire_numbers;
  std::vector<Guess> guesses;
  std::vector<std::int64_t> track_numbers;
  std::vector<Hit> hits;  ///< grouped by track, in the file's order

  /// Groups them, once the guesses are there.
  void set_hits(const std::vector<TrackHit>& all);
};

/// Does not communicate. Every rank reads all three files, and keeps its share.
FitInput read_fit_input(const FitSettings& settings, const parallel::Communicator& ranks);

}  // namespace curlew::fit

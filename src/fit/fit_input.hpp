#pragma once

#include <algorithm>
#include <array>

#include "fit/measurements.hpp"
#include "fit/settings.hpp"
#include "parallel/communicator.hpp"

namespace curlew::fit {

/// Empty if the two are one point, or not finite.
std::optional<Sensor> wire_between(const Point& from, const Point& to);
/// The coordinates along u and along v. Empty unless those span a plane.
std::optional<std::array<Sensor, 2>> plane_through(const Point& origin, const Vec3<double>& u,
                                                   const Vec3<double>& v);

struct TrackHit {
  std::int64_t track;  ///< the index among this rank's tracks
  Hit hit;
};

/// Each round deals a block of tracks to each rank in turn. So the results keep the guesses' order, and all
/// tracks before some one are done, however many ranks go on from a checkpoint.
struct TrackShare {
  std::int64_t tracks = 0, block = 1;
  int rank = 0, ranks = 1;

  bool has(std::int64_t track) const { return track / block % ranks == rank; }
  /// The number of this rank's tracks before this one.
  std::int64_t own_before(std::int64_t track) const {
    return track / (block * ranks) * block +
           std::clamp<std::int64_t>(track % (block * ranks) - rank * block, 0, block);
  }
  std::int64_t end_of_round(std::int64_t track) const {
    return std::min(tracks, (track / (block * ranks) + 1) * block * ranks);
  }
};

/// One rank's tracks.
struct FitInput {
  std::vector<Sensor> sensors;  ///< the wires, and then u and v of each plane
  std::vector<std::int64_t> sensor_numbers;
  std::int64_t wire_count = 0;
  TrackShare share;
  std::vector<Guess> guesses;
  std::vector<std::int64_t> track_numbers;
  std::vector<Hit> hits;  ///< grouped by track, in the files' order

  /// Groups them, once the guesses are there. Throws an InputError if a track has too many.
  void set_hits(const std::vector<TrackHit>& all, const Origin& origin);
};

/// Does not communicate. Every rank reads all the files, and keeps its share, in blocks of up to
/// `most_a_round`.
FitInput read_fit_input(const FitSettings& settings, std::int64_t most_a_round,
                        const parallel::Communicator& ranks);

}  // namespace curlew::fit

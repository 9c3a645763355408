#pragma once

#include <memory>

#include "core/log.hpp"
#include "io/files/plain_file.hpp"
#include "tally/segment.hpp"
#include "tally/settings.hpp"

namespace curlew::tally {

/// Statistics of the part of a track file that has been read.
struct TrackFacts {
  std::int64_t histories = 0, segments = 0;
  double length = 0, weighted_length = 0;  ///< in metres
  std::uint64_t types = 0;                 ///< a bit for each particle type
  std::int64_t cut_histories = 0;          ///< cut short by MCNP's limits, but kept
  std::int64_t dropped_histories = 0;      ///< truncated by the end of the file
  std::int64_t falling_numbers = 0;        ///< histories whose number is below the one before

  TrackFacts& operator+=(const TrackFacts& other);
};

/// Reads the histories of one byte range of a file. Each history belongs whole to exactly one range, so a
/// cursor may read past the end of its own.
class TrackCursor {
 public:
  enum class Found { segment, end_of_history, end_of_file_in_history, nothing };

  virtual ~TrackCursor() = default;

  /// Leaves `segment.history` unset, and counts in `facts` only what the caller cannot see.
  virtual Found next(Segment& segment, TrackFacts& facts) = 0;
};

class TrackFile {
 public:
  struct Header {
    std::string format;
    std::int64_t begin = 0, end = 0;  ///< the byte range of the histories
    bool states_length_unit = true;
    /// Advice on how to get energies or particle types, if the file lacks them.
    std::string for_energies, for_types;
    std::vector<std::string> warnings;
    /// Error messages, or empty: why the tracks give a biased flux, and why some histories are missing.
    std::string bias, lost_histories;
    bool limits_events = false;  ///< MEPH is set, so any history may be cut short
  };

  virtual ~TrackFile() = default;

  virtual const Header& header() const = 0;
  /// Any thread may call it. The file must outlive the cursor.
  virtual std::unique_ptr<TrackCursor> cursor(std::int64_t from, std::int64_t to) const = 0;
};

// The formats. Each returns null for a file that is not its own.
/// `head` is the start of the file.
std::unique_ptr<TrackFile> find_ptrac_tracks(const io::PlainFile& file, std::string_view head);
/// One segment a row: CSV, or plain rows of x y z u v w length E.
std::unique_ptr<TrackFile> find_row_tracks(const TrackFileSettings& settings, const io::PlainFile& file);

/// Detects the format from the content, and returns null if it is not a track file. Throws an InputError if
/// the file cannot give a flux.
std::unique_ptr<TrackFile> find_tracks(const TrackFileSettings& settings);
/// As `find_tracks`, but throws instead of returning null.
std::unique_ptr<TrackFile> open_tracks(const TrackFileSettings& settings);

/// Throws an InputError if the file would give this tally a biased flux, by its header or by what was read.
void refuse_bias(const TrackFile::Header& header, const TallySettings& tally, const TrackFacts& facts = {});

/// What is wrong with a segment's numbers, if anything.
std::optional<std::string_view> flaw_of(const Segment& segment);

}  // namespace curlew::tally

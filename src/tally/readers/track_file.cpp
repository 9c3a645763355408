#include "tally/readers/track_file.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace curlew::tally {

TrackFacts& TrackFacts::operator+=(const TrackFacts& other) {
  histories += other.histories;
  segments += other.segments;
  length += other.length;
  weighted_length += other.weighted_length;
  types |= other.types;
  cut_histories += other.cut_histories;
  dropped_histories += other.dropped_histories;
  falling_numbers += other.falling_numbers;
  return *this;
}

std::unique_ptr<TrackFile> find_tracks(const TrackFileSettings& settings) {
  const io::PlainFile file(settings.path, settings.origin);
  const std::string head = file.read(0, 1 << 16);
  if (std::unique_ptr<TrackFile> ptrac = find_ptrac_tracks(file, head)) return ptrac;
  // MCNP 6.3 keeps its records in the group /ptrack.
  if (head.starts_with("\x89HDF\r\n") && head.find("ptrack") != std::string::npos) {
    throw InputError(
        Origin{file.name()},
        "this is a PTRAC file in HDF5, and curlew reads only those in ASCII or binary. Set FILE=BIN "
        "or FILE=ASC on MCNP's PTRAC card.");
  }
  return head.find('\0') == std::string::npos ? find_row_tracks(settings, file) : nullptr;
}

std::unique_ptr<TrackFile> open_tracks(const TrackFileSettings& settings) {
  if (std::unique_ptr<TrackFile> file = find_tracks(settings)) return file;
  throw InputError(
      settings.origin,
      "this is no file of tracks that curlew knows. It reads MCNP's PTRAC, in ASCII or binary but not in "
      "HDF5; rows of "
      "x y z u v w length E; and CSV with x0, y0, z0, x1, y1 and z1, or x, y, z, u, v, w and length.");
}

void refuse_bias(const TrackFile::Header& header, const TallySettings& tally, const TrackFacts& facts) {
  const Origin origin{tally.tracks.value().path.string()};
  if (!header.bias.empty()) throw InputError(origin, header.bias);
  if (!header.lost_histories.empty() && !tally.histories) {
    throw InputError(
        origin, header.lost_histories + R"( Give the number of histories that MCNP ran as "histories".)");
  }
  if (header.limits_events && facts.cut_histories > 0) {
    throw InputError(
        origin,
        fmt::format("{} cut short by MEPH, so the flux would be low. Remove MEPH from MCNP's PTRAC card.",
                    counted(facts.cut_histories, "history is", "histories are")));
  }
}

std::optional<std::string_view> flaw_of(const Segment& segment) {
  if (!(norm(segment.start) + norm(segment.end) < Bounds::infinity)) {
    return "a position is not finite. Mend the file.";
  }
  if (!(segment.weight >= 0 && segment.weight < Bounds::infinity)) {
    return "a weight must be finite and not negative. Mend the file.";
  }
  if (!(segment.energy >= 0)) return "an energy cannot be negative. Mend the file.";
  return std::nullopt;
}

}  // namespace curlew::tally

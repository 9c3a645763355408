#include "fit/fit_input.hpp"

#include <unordered_map>
#include <utility>

#include "parallel/threaded_rows.hpp"

namespace curlew::fit {
namespace {

using Places = std::unordered_map<std::int64_t, std::int64_t>;

Places read_wires(const io::InputFile& source, FitInput& input) {
  const io::CsvFile file(source.path, source.origin, {"wire", "x0", "y0", "z0", "x1", "y1", "z1"});
  const io::CsvColumn number = file.require("wire");
  const std::array ends{file.require_vector("", "0", quantity::length),
                        file.require_vector("", "1", quantity::length)};
  Places places;
  file.for_each_row(file.begin(), file.end(), [&](const io::CsvRow& row) {
    const auto end = [&](int i) {
      return Point{row.number(ends[i][0]), row.number(ends[i][1]), row.number(ends[i][2])};
    };
    const std::optional<Wire> wire = wire_between(end(0), end(1));
    if (!wire) row.fail("the wire's two ends are the same point. Give it a length.");
    if (!places.emplace(row.integer(number), input.wires.size()).second) {
      row.fail(number, "an earlier row has this wire too. Give each its own number.");
    }
    input.wires.push_back(*wire);
    input.wire_numbers.push_back(row.integer(number));
  });
  return places;
}

/// An earlier fit's results may serve as guesses. Of a track's rows, the one marked "best" is then taken.
Places read_guesses(const io::InputFile& source, FitInput& input) {
  const io::CsvFile file(source.path, source.origin, {"track", "charge", "x", "y", "z", "px", "py", "pz"});
  const io::CsvColumn track = file.require("track");
  const std::optional<io::CsvColumn> in_e = file.find("charge_e");
  const io::CsvColumn charge = in_e ? *in_e : file.require("charge");
  const std::optional<io::CsvColumn> best = file.find("best");
  const std::array columns{file.require_vector("", "", quantity::length),
                           file.require_vector("p", "", quantity::momentum)};
  Places places;
  file.for_each_row(file.begin(), file.end(), [&](const io::CsvRow& row) {
    const auto vector = [&](int i) {
      return Point{row.number_or_nan(columns[i][0]), row.number_or_nan(columns[i][1]),
                   row.number_or_nan(columns[i][2])};
    };
    const Guess guess{vector(0), vector(1), row.number_or_nan(charge), 0, 0};
    const auto [place, is_new] = places.emplace(row.integer(track), input.guesses.size());
    if (is_new) {
      input.guesses.push_back(guess);
      input.track_numbers.push_back(place->first);
    } else if (!best) {
      row.fail(track, "an earlier row has a guess for this track too. Keep one.");
    } else if (row.integer(*best) != 0) {
      input.guesses[place->second] = guess;
    }
  });
  return places;
}

std::vector<TrackHit> read_hits(const FitSettings& settings, const Places& wires, const Places& tracks,
                                std::int64_t first, std::int64_t end) {
  const io::CsvFile file(settings.hits.path, settings.hits.origin, {"track", "wire", "distance", "sigma"});
  const io::CsvColumn track = file.require("track");
  const io::CsvColumn wire = file.require("wire");
  const io::CsvColumn distance = file.require("distance", quantity::length);
  const io::CsvColumn sigma = file.require("sigma", quantity::length);
  const auto parse = [&](const io::CsvRow& row, std::vector<TrackHit>& hits) {
    const auto own_track = tracks.find(row.integer(track));
    if (own_track == tracks.end()) {
      row.fail(track,
               settings.guesses.path.string() + " has no guess for this track. Add one, or remove its hits.");
    }
    if (own_track->second < first || own_track->second >= end) return;
    const auto own_wire = wires.find(row.integer(wire));
    if (own_wire == wires.end()) {
      row.fail(wire, settings.wires.path.string() + " has no such wire. Check the numbering of both files.");
    }
    if (row.number(sigma) <= 0) row.fail(sigma, "a hit's error must be above 0.");
    hits.push_back({own_track->second - first,
                    {static_cast<std::int32_t>(own_wire->second), row.number(distance), row.number(sigma)}});
  };
  constexpr std::int64_t piece = 1 << 26;
  std::vector<TrackHit> all;
  for (std::int64_t from = file.begin(); from < file.end(); from += piece) {
    const std::vector<TrackHit> more =
        parallel::parse_rows<TrackHit>(file, from, std::min(from + piece, file.end()), parse);
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

}  // namespace

std::optional<Wire> wire_between(const Point& from, const Point& to) {
  const Vec3<double> span = to - from;
  if (!std::isnormal(norm(span))) return std::nullopt;
  return Wire{from + 0.5 * span, 1 / norm(span) * span};
}

void FitInput::set_hits(const std::vector<TrackHit>& all) {
  for (const TrackHit& each : all) ++guesses[each.track].hit_count;
  std::int64_t count = 0;
  for (Guess& guess : guesses) {
    guess.first_hit = count;
    count += std::exchange(guess.hit_count, 0);
  }
  hits.resize(count);
  for (const TrackHit& each : all) {
    Guess& guess = guesses[each.track];
    hits[guess.first_hit + guess.hit_count++] = each.hit;
  }
}

FitInput read_fit_input(const FitSettings& settings, const parallel::Communicator& ranks) {
  FitInput input;
  const Places wires = read_wires(settings.wires, input);
  const Places tracks = read_guesses(settings.guesses, input);
  const std::int64_t first = std::ssize(tracks) * ranks.rank() / ranks.size();
  const std::int64_t end = std::ssize(tracks) * (ranks.rank() + 1) / ranks.size();
  input.guesses = std::vector(input.guesses.begin() + first, input.guesses.begin() + end);
  input.track_numbers = std::vector(input.track_numbers.begin() + first, input.track_numbers.begin() + end);

  input.set_hits(read_hits(settings, wires, tracks, first, end));
  return input;
}

}  // namespace curlew::fit

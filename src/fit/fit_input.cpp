#include "fit/fit_input.hpp"

#include <unordered_map>
#include <utility>

#include "fit/track_model.hpp"
#include "io/columns/column_file.hpp"
#include "parallel/threaded_rows.hpp"

namespace curlew::fit {
namespace {

using Places = std::unordered_map<std::int64_t, std::int64_t>;
using ThreeColumns = std::array<io::TableColumn, 3>;

void with_table(const io::InputFile& source, const std::vector<std::string>& known_names, const auto& read) {
  std::visit(read, io::open_table(source.path, source.origin, known_names));
}

template <class File>
void for_all_rows(const File& file, const auto& visit) {
  for (std::int64_t from = file.begin(); from < file.end(); from += File::usual_piece) {
    const std::int64_t to = std::min(from + File::usual_piece, file.end());
    file.load(from, to);
    file.for_each_row(from, to, visit);
  }
}

Point vector_in(const auto& row, const ThreeColumns& columns) {
  return {row.number(columns[0]), row.number(columns[1]), row.number(columns[2])};
}

void add_sensor(const auto& row, const io::TableColumn& number, std::span<const Sensor> parts, Places& places,
                FitInput& input) {
  if (!places.emplace(row.integer(number), input.sensors.size()).second) {
    row.fail(number, fmt::format("an earlier row has this {} too. Give each its own number.",
                                 parts[0].is_plane() ? "plane" : "wire"));
  }
  input.sensors.insert(input.sensors.end(), parts.begin(), parts.end());
  input.sensor_numbers.resize(input.sensors.size(), row.integer(number));
}

Places read_wires(const io::InputFile& source, FitInput& input) {
  Places places;
  with_table(source, {"wire", "x0", "y0", "z0", "x1", "y1", "z1"}, [&](const auto& file) {
    const io::TableColumn number = file.require("wire");
    const std::array ends{file.require_vector("", "0", quantity::length),
                          file.require_vector("", "1", quantity::length)};
    for_all_rows(file, [&](const auto& row) {
      const std::optional<Sensor> wire = wire_between(vector_in(row, ends[0]), vector_in(row, ends[1]));
      if (!wire) row.fail("the wire's two ends are the same point. Give it a length.");
      add_sensor(row, number, {&wire.value(), 1}, places, input);
    });
  });
  input.wire_count = std::ssize(input.sensors);
  return places;
}

Places read_planes(const io::InputFile& source, FitInput& input) {
  Places places;
  with_table(source, {"plane", "x", "y", "z", "ux", "uy", "uz", "vx", "vy", "vz"}, [&](const auto& file) {
    const io::TableColumn number = file.require("plane");
    const ThreeColumns origin = file.require_vector("", "", quantity::length);
    const auto axis = [&](const std::string& name) {
      return ThreeColumns{file.require(name + "x"), file.require(name + "y"), file.require(name + "z")};
    };
    const ThreeColumns u = axis("u"), v = axis("v");
    for_all_rows(file, [&](const auto& row) {
      const auto plane = plane_through(vector_in(row, origin), vector_in(row, u), vector_in(row, v));
      if (!plane) row.fail("u and v do not span a plane. Give two directions that lie in it.");
      add_sensor(row, number, plane.value(), places, input);
    });
  });
  return places;
}

/// An earlier fit's results may serve as guesses. Of a track's rows, the one marked "best" is then taken.
Places read_guesses(const io::InputFile& source, FitInput& input) {
  Places places;
  with_table(source, {"track", "charge", "x", "y", "z", "px", "py", "pz"}, [&](const auto& file) {
    const io::TableColumn track = file.require("track");
    const std::optional<io::TableColumn> in_e = file.find("charge_e");
    const io::TableColumn charge = in_e ? *in_e : file.require("charge");
    const std::optional<io::TableColumn> best = file.find("best");
    const std::array columns{file.require_vector("", "", quantity::length),
                             file.require_vector("p", "", quantity::momentum)};
    for_all_rows(file, [&](const auto& row) {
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
  });
  return places;
}

/// Reads the hits of this rank's tracks.
struct HitReader {
  const FitSettings& settings;
  const Places& tracks;
  const TrackShare& share;
  std::vector<TrackHit> all;

  void read_wire_hits(const SensorFiles& files, const Places& wires) {
    with_table(files.hits, {"track", "wire", "distance", "sigma"}, [&](const auto& file) {
      const Keys keys{file.require("track"), file.require("wire"), "wire", files, wires};
      const io::TableColumn distance = file.require("distance", quantity::length);
      const io::TableColumn sigma = file.require("sigma", quantity::length);
      this->read(file, keys, [&](const auto& row, const auto& add) { add(0, row.number(distance), sigma); });
    });
  }

  /// A row with one coordinate is a strip's, and one with both is a pixel's.
  void read_plane_hits(const SensorFiles& files, const Places& planes) {
    with_table(files.hits, {"track", "plane", "u", "v", "sigma_u", "sigma_v"}, [&](const auto& file) {
      const Keys keys{file.require("track"), file.require("plane"), "plane", files, planes};
      std::vector<std::array<io::TableColumn, 2>> axes{
          {file.require("u", quantity::length), file.require("sigma_u", quantity::length)}};
      if (const auto v = file.find("v", quantity::length)) {
        axes.push_back({*v, file.require("sigma_v", quantity::length)});
      }
      this->read(file, keys, [&](const auto& row, const auto& add) {
        bool has_any = false;
        for (int axis = 0; axis < std::ssize(axes); ++axis) {
          const double place = row.number_or_nan(axes[axis][0]);
          if (!std::isnan(place)) add(axis, place, axes[axis][1]);
          has_any = has_any || !std::isnan(place);
        }
        if (!has_any) row.fail("the hit has no coordinate. Give u, or v, or both.");
      });
    });
  }

 private:
  struct Keys {
    io::TableColumn track, sensor;
    std::string_view kind;
    const SensorFiles& files;
    const Places& sensors;
  };

  /// `measure(row, add)` calls `add(axis, distance, sigma_column)` for each measurement of a row.
  template <class File>
  void read(const File& file, const Keys& keys, const auto& measure) {
    const auto parse = [&](const auto& row, std::vector<TrackHit>& hits) {
      const auto track = tracks.find(row.integer(keys.track));
      if (track == tracks.end()) {
        row.fail(keys.track, settings.guesses.path.string() +
                                 " has no guess for this track. Add one, or remove its hits.");
      }
      if (!share.has(track->second)) return;
      const auto sensor = keys.sensors.find(row.integer(keys.sensor));
      if (sensor == keys.sensors.end()) {
        row.fail(keys.sensor, fmt::format("{} has no such {}. Check the numbering of both files.",
                                          keys.files.sensors.path.string(), keys.kind));
      }
      measure(row, [&](int axis, double distance, const io::TableColumn& sigma) {
        if (row.number(sigma) <= 0) row.fail(sigma, "a hit's error must be above 0.");
        hits.push_back({share.own_before(track->second),
                        {static_cast<std::int32_t>(sensor->second + axis), distance, row.number(sigma)}});
      });
    };
    std::vector<std::vector<TrackHit>> lists;
    for (std::int64_t from = file.begin(); from < file.end(); from += File::usual_piece) {
      parallel::parse_rows(file, from, std::min(from + File::usual_piece, file.end()), lists, parse);
      for (const std::vector<TrackHit>& list : lists) all.insert(all.end(), list.begin(), list.end());
    }
  }
};

}  // namespace

std::optional<Sensor> wire_between(const Point& from, const Point& to) {
  const Vec3<double> span = to - from;
  if (!std::isnormal(norm(span))) return std::nullopt;
  return Sensor{from + 0.5 * span, 1 / norm(span) * span, {}, Sensor::Kind::wire};
}

std::optional<std::array<Sensor, 2>> plane_through(const Point& origin, const Vec3<double>& u,
                                                   const Vec3<double>& v) {
  const Vec3<double> first = 1 / norm(u) * u, second = 1 / norm(v) * v, across = cross(first, second);
  if (!(norm(across) > 1e-4 && std::isfinite(norm(origin)))) return std::nullopt;
  const Vec3<double> normal = 1 / norm(across) * across;
  return std::array{Sensor{origin, normal, first, Sensor::Kind::u},
                    Sensor{origin, normal, second, Sensor::Kind::v}};
}

void FitInput::set_hits(const std::vector<TrackHit>& all, const Origin& origin) {
  for (const TrackHit& each : all) {
    if (++guesses[each.track].hit_count <= most_hits_of_a_track) continue;
    throw InputError(
        origin,
        fmt::format("track {} has over {} hits, which is the limit. Check the tracks' numbers.",
                    track_numbers.empty() ? each.track : track_numbers[each.track], most_hits_of_a_track));
  }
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

FitInput read_fit_input(const FitSettings& settings, std::int64_t most_a_round,
                        const parallel::Communicator& ranks) {
  FitInput input;
  const Places wires = settings.wires ? read_wires(settings.wires->sensors, input) : Places{};
  const Places planes = settings.planes ? read_planes(settings.planes->sensors, input) : Places{};
  const Places tracks = read_guesses(settings.guesses, input);

  const std::int64_t count = std::ssize(tracks), each = (count + ranks.size() - 1) / ranks.size();
  const TrackShare& share =
      input.share = {count, std::clamp<std::int64_t>(each, 1, most_a_round), ranks.rank(), ranks.size()};
  for (std::int64_t track = 0; track < count; ++track) {
    if (!share.has(track)) continue;
    input.guesses[share.own_before(track)] = input.guesses[track];
    input.track_numbers[share.own_before(track)] = input.track_numbers[track];
  }
  input.guesses.resize(share.own_before(count));
  input.track_numbers.resize(input.guesses.size());

  HitReader hits{settings, tracks, share, {}};
  if (settings.wires) hits.read_wire_hits(*settings.wires, wires);
  if (settings.planes) hits.read_plane_hits(*settings.planes, planes);
  input.set_hits(hits.all, (settings.wires ? settings.wires : settings.planes).value().hits.origin);
  return input;
}

}  // namespace curlew::fit

#pragma once

#include <filesystem>
#include <map>

#include "io/vtk/polylines.hpp"
#include "particles/pic/mover.hpp"

namespace curlew::particles {

/// Records the tracks of the sets that ask for them: each particle's start, its state after every step, and
/// its end.
class Trajectories {
 public:
  Trajectories(const PicSetup& setup, const Kinds& kinds);

  /// Adds the first or last point of a track, which takes the fields of the point next to it.
  void add_endpoint(const MeshParticle& particle);
  /// Adds a point for each particle in flight.
  void sample(Mover& mover);

  // These two are collective.
  void serialize(const checkpoint::State& state);
  void write(const std::filesystem::path& folder);

 private:
  static constexpr std::int64_t most_points = 20'000'000;  // The root has to hold all points of a set.

  struct Entry {
    std::int64_t id;
    TrackPoint point;
    bool has_fields;

    friend void serialize(auto& archive, Entry& own) { archive(own.id, own.has_fields, own.point); }
  };

  bool is_full(const std::vector<Entry>& points) const;
  static io::Polylines lines_through(std::vector<Entry> points);

  const PicSetup& setup_;
  const Kinds& kinds_;
  std::map<int, std::vector<Entry>> sets_;
};

}  // namespace curlew::particles

#pragma once

#include <map>

#include "particles/container/injector.hpp"
#include "particles/pic/wall_loads.hpp"
#include "results/json.hpp"

namespace curlew::particles {

/// What one surface has absorbed of one set of particles.
struct SurfaceYield {
  std::string name;
  std::int64_t particles = 0;
  double coulombs = 0, joules = 0;
};

struct SetReport {
  std::string name;
  std::map<SwimStatus, std::int64_t> statuses;
  std::map<int, SurfaceYield> surfaces;      ///< by number, with 0 for faces on no surface
  std::optional<double> emitted_coulombs;    ///< by the processes, if there are any
  std::optional<double> repeats_per_second;  ///< of the whole set, if it stands for a steady beam
};

/// Gathers the particles that end, and writes each set's final states, wall hits and wall loads.
class FinalResults {
 public:
  FinalResults(const PicSetup& setup, const Injector& injector) : setup_(setup), injector_(injector) {}

  void add_ended(const MeshParticle& particle);
  const std::vector<ParticleRecord>& ended() const { return ended_; }
  std::int64_t ended_count() const { return std::ssize(ended_) + unrecorded_; }

  void serialize(const checkpoint::State& state);
  /// Writes the files, collectively. The particles still `flying` or not yet injected end at the time limit.
  void write(std::vector<MeshParticle> flying, double end_time, std::span<const double> emitted_coulombs,
             const std::filesystem::path& folder);
  void add_to(results::Json& summary) const;

 private:
  /// `own` holds this rank's records of the set.
  std::optional<double> repeats_per_second(const ParticleSettings& set, std::span<const ParticleRecord> own,
                                           double secondary_coulombs, double end_time) const;
  /// For a set without results, which is the only one of its case.
  void point_out_troubles(const ParticleSettings& set, std::span<const ParticleRecord> own) const;

  const PicSetup& setup_;
  const Injector& injector_;
  std::vector<ParticleRecord> ended_;
  std::int64_t unrecorded_ = 0;  // of a set without results
  WallLoads wall_loads_{setup_.space};
  std::vector<SetReport> reports_;  // Only the root's are complete.
};

}  // namespace curlew::particles

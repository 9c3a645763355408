#pragma once

#include "checkpoint/state.hpp"
#include "maxwell/solver.hpp"
#include "monitors/time_grid.hpp"
#include "particles/applied_fields.hpp"
#include "particles/cluster_settings.hpp"
#include "physics/cluster_fields.hpp"

namespace curlew {

/// What a set of clusters moves in. All must outlive it.
struct ClusterContext {
  const SwimSettings& swim;
  const AppliedFields& applied;
  const Solver* solver;  ///< null without a mesh
  bool is_double;
  std::uint64_t seed;
  Device& device;
  const Communicator& ranks;
};

/// In SI, with the velocity at the position's time.
struct SiteRecord {
  std::int64_t cluster;
  std::int32_t site;
  ClusterStatus status;
  bool is_coarse;
  Point position;
  Vec3<double> velocity;
  double time;

  friend void serialize(auto& archive, SiteRecord& own) {
    archive(own.cluster, own.site, own.status, own.is_coarse, own.position, own.velocity, own.time);
  }
};

/// In SI, over the clusters in flight.
struct ClusterMeans {
  double count;
  Vec3<double> dipole;
  double kinetic_energy, dipole_energy, temperature;

  friend void serialize(auto& archive, ClusterMeans& own) {
    archive(own.count, own.dipole, own.kinetic_energy, own.dipole_energy, own.temperature);
  }
};

/// One set of equal clusters on the ranks' devices. All ranks must make each call.
class ClusterSet : Immovable {
 public:
  virtual ~ClusterSet() = default;

  /// Queues the way to that instant; in a mesh, the solver must just have reached it. The next two need it to
  /// `read`.
  virtual void advance(std::int64_t instant, bool reads) = 0;
  /// Throws an error that names a cluster, if any has failed.
  virtual ClusterMeans means() = 0;
  /// After the last instant. Throws if the clusters have missed a saved mode.
  virtual void conclude() const = 0;
  /// Those of the clusters whose ids are below this, in order and on the root.
  virtual std::vector<SiteRecord> records(std::int64_t end_id) = 0;

  /// As they are before they advance to that instant.
  virtual void keep(const State& state, std::int64_t instant) = 0;
};

/// `stream` tells its random numbers from other sets'. The settings must outlive it.
std::unique_ptr<ClusterSet> make_cluster_set(const ClusterSettings& settings, int stream,
                                             const TimeGrid& grid, const ClusterContext& context);

}  // namespace curlew

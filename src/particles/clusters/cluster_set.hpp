#pragma once

#include "checkpoint/state.hpp"
#include "dg/time/solver.hpp"
#include "monitors/time_grid.hpp"
#include "particles/clusters/cluster_fields.hpp"
#include "particles/clusters/cluster_settings.hpp"
#include "particles/fields/applied_fields.hpp"

namespace curlew::particles {

/// The fields and the device that a set of clusters moves in. All of these must outlive the set.
struct ClusterContext {
  const SwimSettings& swim;
  const AppliedFields& applied;
  const dg::Solver* solver;  ///< null without a mesh
  bool is_double;
  std::uint64_t seed;
  device::Device& device;
  const parallel::Communicator& ranks;
};

/// A site's state in SI units, with its velocity and position at the same time.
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

/// Means over the clusters in flight, in SI units.
struct ClusterMeans {
  double count;
  Vec3<double> dipole;
  double kinetic_energy, dipole_energy, temperature;

  friend void serialize(auto& archive, ClusterMeans& own) {
    archive(own.count, own.dipole, own.kinetic_energy, own.dipole_energy, own.temperature);
  }
};

/// One set of identical clusters on the ranks' devices. Every call is collective.
class ClusterSet : Immovable {
 public:
  virtual ~ClusterSet() = default;

  /// Queues the motion up to `instant`, which the solver, if there is one, must just have reached. `means`
  /// and `records` are valid only after a call with `reads` set.
  virtual void advance(std::int64_t instant, bool reads) = 0;
  /// Throws an error that names a cluster, if any has failed.
  virtual ClusterMeans means() = 0;
  /// Throws if the clusters have missed a saved mode. It follows the last instant.
  virtual void conclude() const = 0;
  /// Gathers on the root, in order, the sites of the clusters whose ids are below `end_id`.
  virtual std::vector<SiteRecord> records(std::int64_t end_id) = 0;

  /// The state is that before the clusters advance to `instant`.
  virtual void serialize(const checkpoint::State& state, std::int64_t instant) = 0;
};

/// `stream` selects the set's own random numbers. The settings must outlive the set.
std::unique_ptr<ClusterSet> make_cluster_set(const ClusterSettings& settings, int stream,
                                             const monitors::TimeGrid& grid, const ClusterContext& context);

}  // namespace curlew::particles

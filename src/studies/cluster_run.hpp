#pragma once

#include <list>

#include "coupling/clusters.hpp"
#include "simulation/case.hpp"
#include "simulation/checkpoints.hpp"

#include "studies/job_log.hpp"

namespace curlew {

/// The clusters of a case without a mesh, one set after another. All ranks must make each call.
class ClusterRun {
 public:
  /// Starts the clusters, or restores them from the checkpoint. All arguments must outlive it.
  ClusterRun(const CaseSettings& settings, const ClusterContext& context, const Checkpoints& checkpoints,
             Log& log);

  /// Returns false as soon as `goes_on` does. `is_the_end` marks the last instant of the last set.
  bool move(std::vector<ParticleJob>& jobs, const std::function<bool(bool is_the_end)>& goes_on);
  std::int64_t steps() const;
  void save(const State& state);
  /// Opens the drafts of the clusters' results.
  void open(const std::filesystem::path& folder);
  void commit();

 private:
  struct Place {
    TimeGrid grid;
    std::int64_t next_instant;

    friend void serialize(auto& archive, Place& own) { archive(own.grid, own.next_instant); }
  };

  void keep_sets(const State& state);

  const CaseSettings& settings_;
  ClusterContext context_;
  const Checkpoints& checkpoints_;
  Log& log_;
  std::list<Clusters> sets_;
  std::vector<Place> places_;
};

}  // namespace curlew

#pragma once

#include <list>

#include "particles/clusters/clusters.hpp"
#include "simulation/case.hpp"
#include "simulation/storage/checkpoints.hpp"
#include "studies/job_log.hpp"

namespace curlew::studies {

/// The clusters of a case without a mesh, one set after another. All ranks must make each call.
class ClusterRun {
 public:
  /// Starts the clusters, or restores them from the checkpoint. All arguments must outlive it.
  ClusterRun(const simulation::CaseSettings& settings, const particles::ClusterContext& context,
             const simulation::Checkpoints& checkpoints, Log& log);

  /// Returns false as soon as `goes_on` does. `is_the_end` marks the last instant of the last set.
  bool move(std::vector<ParticleJob>& jobs, const std::function<bool(bool is_the_end)>& goes_on);
  std::int64_t steps() const;
  void save(const checkpoint::State& state);
  /// Opens the drafts of the clusters' results.
  void open(const std::filesystem::path& folder) {
    for (particles::Clusters& set : sets_) set.open(folder);
  }
  void commit() {
    for (particles::Clusters& set : sets_) set.close(std::numeric_limits<std::int64_t>::max(), log_);
  }

 private:
  struct Place {
    monitors::TimeGrid grid;
    std::int64_t next_instant;

    friend void serialize(auto& archive, Place& own) { archive(own.grid, own.next_instant); }
  };

  void serialize_sets(const checkpoint::State& state);

  const simulation::CaseSettings& settings_;
  particles::ClusterContext context_;
  const simulation::Checkpoints& checkpoints_;
  Log& log_;
  std::list<particles::Clusters> sets_;
  std::vector<Place> places_;
};

}  // namespace curlew::studies

#pragma once

#include <list>

#include "case/case.hpp"
#include "coupling/clusters.hpp"
#include "simulation/checkpoints.hpp"
#include "simulation/summary.hpp"

namespace curlew {

/// The clusters of a case without a mesh, one set after another. All ranks must make each call.
class ClusterRun {
 public:
  /// All that it is given must outlive it.
  ClusterRun(const CaseSettings& settings, const ClusterContext& context, Checkpoints& checkpoints,
             const Stopwatch& clock, Log& log)
      : settings_(settings), context_(context), checkpoints_(checkpoints), clock_(clock), log_(log) {}

  /// Returns false if it was stopped, with a checkpoint.
  bool move(std::vector<ParticleJob>& jobs);
  void write();

 private:
  struct Place {
    TimeGrid grid;
    std::int64_t next_instant;

    friend void list_state(auto& list, Place& own) { list(own.grid, own.next_instant); }
  };

  void start_sets();

  void save(CheckpointSchedule& schedule);
  std::int64_t steps() const;

  const CaseSettings& settings_;
  ClusterContext context_;
  Checkpoints& checkpoints_;
  const Stopwatch& clock_;
  Log& log_;
  std::list<Clusters> sets_;
  std::vector<Place> places_;
};

}  // namespace curlew

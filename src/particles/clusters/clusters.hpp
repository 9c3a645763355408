#pragma once

#include <functional>

#include "config/requirements.hpp"
#include "io/vtk/polylines.hpp"
#include "monitors/participant.hpp"
#include "parallel/table_writer.hpp"
#include "particles/clusters/cluster_set.hpp"
#include "results/dataset.hpp"

namespace curlew::particles {

/// Advances one set of clusters and writes its results. Clusters feel the fields but do not drive them. Each
/// row of their means waits for the device.
class Clusters final : public monitors::Participant {
 public:
  Clusters(const ClusterSettings& settings, int stream, const ClusterContext& context)
      : settings_(settings), stream_(stream), context_(context) {}

  /// This call is collective.
  void start(const monitors::TimeGrid& grid);

  /// The means go to a draft file until `close`.
  void open(const std::filesystem::path& folder) override;
  void observe(std::int64_t instant) override;
  void collect(std::int64_t instant) override;
  void serialize(const checkpoint::State& state, const monitors::Pause& pause) override;
  void close(std::int64_t instant, Log& log) override;

  /// Replaces the time loop in a run without a mesh. `pause` is called before each piece of work with the
  /// instant that it leads to, and may return false to stop.
  void run(std::int64_t first, const std::function<bool(std::int64_t)>& pause, Log& log);

 private:
  bool moves_at(std::int64_t instant) const;
  void add_row(double time, const ClusterMeans& means);
  void write_trajectories() const;

  const ClusterSettings& settings_;
  int stream_;
  ClusterContext context_;
  monitors::TimeGrid grid_{};
  double interval_ = 0;
  std::int64_t steps_at_once_ = 1;
  std::int64_t followed_ = 0;  // the number of clusters with trajectories
  std::filesystem::path folder_;
  std::unique_ptr<ClusterSet> set_;
  std::optional<parallel::SharedError> failure_;
  std::optional<parallel::TableWriter> means_;
  std::optional<checkpoint::State> resumed_;  // the checkpoint, until `open` has read it
  std::int64_t rows_ = 0;
  ClusterMeans first_{}, last_{};
  std::vector<std::vector<SiteRecord>> frames_;  // on the root
};

/// The time grid of a run without a mesh: its fixed steps, or else the times of its rows.
monitors::TimeGrid cluster_grid(const ClusterSettings& settings, const SwimSettings& swim);

config::Requirements requirements_of(const ClusterSettings& set, const config::RunSize& size);
/// The final states of the clusters' sites, which are streamed to a file.
results::Dataset dataset_of(const ClusterSettings& set);

}  // namespace curlew::particles

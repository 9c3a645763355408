#pragma once

#include <list>

#include "checkpoint/state.hpp"
#include "device/buffer.hpp"
#include "particles/container/pic_setup.hpp"
#include "particles/push/kinds.hpp"
#include "particles/push/live_tally.hpp"
#include "tally/scoring/tally_report.hpp"

namespace curlew::particles {

/// The track-length tallies that are scored during the push. Their errors come from the spread between
/// batches. The constructor, `serialize` and `write` are collective.
class LiveTallies {
 public:
  /// `whole` is the root's mesh, which is needed if a tally uses the solver's elements as cells.
  LiveTallies(const PicSetup& setup, const Kinds& kinds, std::optional<mesh::Mesh> whole);

  std::span<const LiveTally> on_device() const { return views_; }
  /// Only one rank may count each history.
  void count_history(std::int64_t id, int kind);

  void serialize(const checkpoint::State& state);
  void write(const std::filesystem::path& folder, Log& log);
  void add_to(results::Json& summary) const;

 private:
  using Batches = std::array<double, LiveTally::batches>;

  struct Job {
    const tally::TallySettings& settings;
    std::optional<tally::Cells> cells;  ///< empty if the tally uses the solver's elements
    std::vector<std::uint8_t> counts_kind;
    std::uint64_t types = 0;
    Batches histories{};
    device::Buffer<double> sums;
    LiveTally view{};
  };

  void prepare(Job& job, const std::vector<ParticleSettings>& sets, const Kinds& kinds);
  const tally::Cells& cells_of(const Job& job) const { return job.cells ? *job.cells : own_cells_.value(); }
  /// `sums` holds this rank's scores of one quantity, as [cell][batch].
  tally::Estimate estimate(const Job& job, std::span<double> sums, const Batches& histories,
                           double run) const;

  const dg::Discretisation& space_;
  device::DeviceTables tables_{space_.device};
  std::optional<tally::Cells> own_cells_;
  std::list<Job> jobs_;
  std::span<const LiveTally> views_;
  std::vector<tally::TallyReport> reports_;  // on the root
};

}  // namespace curlew::particles

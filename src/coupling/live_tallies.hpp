#pragma once

#include <list>

#include "checkpoint/state.hpp"
#include "coupling/kinds.hpp"
#include "coupling/pic_setup.hpp"
#include "physics/live_tally.hpp"
#include "tally/tally_report.hpp"

namespace curlew {

/// The track-length tallies that are scored during the push. Their errors come from the spread between
/// batches. The constructor, `keep` and `write` are collective.
class LiveTallies {
 public:
  /// `whole` is the root's mesh, which is needed if a tally uses the solver's elements as cells.
  LiveTallies(const PicSetup& setup, const Kinds& kinds, std::optional<Mesh> whole);

  std::span<const LiveTally> on_device() const { return {views_.data(), views_.size()}; }
  /// Only one rank may count each history.
  void count_history(std::int64_t id, int kind);

  void keep(const State& state);
  void write(const std::filesystem::path& folder, Log& log);
  void add_to(Json& summary) const;

 private:
  using Batches = std::array<double, LiveTally::batches>;

  struct Job {
    const TallySettings& settings;
    std::optional<Cells> cells;  ///< empty if the tally uses the solver's elements
    std::vector<std::uint8_t> counts_kind;
    std::uint64_t types = 0;
    Batches histories{};
    Buffer<std::uint8_t> takes;
    Buffer<double> energy_edges, response_energies, response_values, sums;
    LiveTally view{};
  };

  void prepare(Job& job, const std::vector<ParticleSettings>& sets, const Kinds& kinds) const;
  const Cells& cells_of(const Job& job) const { return job.cells ? *job.cells : own_cells_.value(); }
  /// `sums` holds this rank's scores of one quantity, as [cell][batch].
  Estimate estimate(const Job& job, std::span<double> sums, const Batches& histories, double run) const;

  const Discretisation& space_;
  std::optional<Cells> own_cells_;
  std::list<Job> jobs_;
  Buffer<LiveTally> views_;
  std::vector<TallyReport> reports_;  // on the root
};

}  // namespace curlew

#pragma once

#include <list>

#include "checkpoint/state.hpp"
#include "coupling/kinds.hpp"
#include "maxwell/discretisation.hpp"
#include "physics/live_tally.hpp"
#include "tally/tally_report.hpp"

namespace curlew {

/// The tallies of particles in a mesh. Their errors come from the spread between batches. All ranks must make
/// each call.
class LiveTallies {
 public:
  /// `whole` is the root's mesh, if any tally is on the solver's own cells. The settings must outlive it.
  LiveTallies(const std::vector<TallySettings>& settings, const std::vector<ParticleSettings>& sets,
              const Kinds& kinds, std::optional<Mesh> whole, const Discretisation& space, Log& log);

  std::span<const LiveTally> on_device() const { return {views_.data(), views_.size()}; }
  /// Counts a history. Only one rank may.
  void note(std::int64_t id, int kind);

  void keep(const State& state);

  /// The reports are the root's.
  std::vector<TallyReport> write(const std::filesystem::path& folder, Log& log) const;

 private:
  using Batches = std::array<double, LiveTally::batches>;

  struct Job {
    const TallySettings& settings;
    std::optional<Cells> cells;  ///< unless they are the solver's
    std::vector<std::uint8_t> counts_kind;
    std::uint64_t types = 0;
    Batches histories{};
    Buffer<std::uint8_t> takes;
    Buffer<double> energy_edges, response_energies, response_values, sums;
    LiveTally view{};
  };

  void prepare(Job& job, const std::vector<ParticleSettings>& sets, const Kinds& kinds) const;
  const Cells& cells_of(const Job& job) const { return job.cells ? *job.cells : own_cells_.value(); }
  /// `sums` are this rank's of one quantity: [cell][batch].
  Estimate estimate(const Job& job, std::span<double> sums, const Batches& histories, double run) const;

  const Discretisation& space_;
  std::optional<Cells> own_cells_;
  std::list<Job> jobs_;
  Buffer<LiveTally> views_;
};

}  // namespace curlew

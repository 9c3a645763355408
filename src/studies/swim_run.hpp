#pragma once

#include <list>

#include "particles/mode_coverage.hpp"
#include "particles/particle_results.hpp"
#include "studies/tally_run.hpp"

#include "simulation/case.hpp"
#include "studies/job_log.hpp"

namespace curlew {

/// The particles of a case without a mesh, one set after another. All ranks must make each call.
class SwimRun {
 public:
  /// Opens the particles' sources, and the drafts of their results. All arguments must outlive it.
  SwimRun(const CaseSettings& settings, const AppliedFields& fields, const DeviceFields& on_device,
          Backend backend, const std::filesystem::path& folder, const Communicator& ranks, Log& log);

  /// Returns false as soon as `goes_on` does, which it asks after each round.
  bool swim(TallyRun& tallies, std::vector<ParticleJob>& jobs, const std::function<bool()>& goes_on);
  std::int64_t particles_done() const;
  void keep(const State& state);
  void commit();

 private:
  struct Set {
    Set(const CaseSettings& all, std::size_t number, const std::filesystem::path& folder,
        const Communicator& ranks, Log& log);

    const ParticleSettings& settings;
    std::unique_ptr<ParticleSource> source;
    ParticleResults results;
    // Each rank has a share of these.
    std::vector<std::int64_t> statuses = std::vector<std::int64_t>(swim_status_names.size());
    std::int64_t steps = 0, coarse = 0;
  };

  bool swim_round(Set& set, SwimEngine& engine, TallyRun& tallies);
  ParticleJob report(const Set& set, double kernel_seconds, double wall_seconds) const;

  const SwimSettings& rules_;
  const AppliedFields& fields_;
  const DeviceFields& on_device_;
  const Communicator& ranks_;
  Log& log_;
  ModeCoverage coverage_;
  std::list<Set> sets_;
};

}  // namespace curlew

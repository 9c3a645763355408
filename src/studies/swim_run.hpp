#pragma once

#include <list>

#include "particles/beams/swim_screens.hpp"
#include "particles/fields/mode_coverage.hpp"
#include "particles/tracking/particle_results.hpp"
#include "simulation/case.hpp"
#include "studies/job_log.hpp"
#include "studies/tally_run.hpp"

namespace curlew::studies {

/// Adds up each rank's counts of statuses and of coarse tracks, and warns of any trouble. All ranks must call
/// it.
void note_ends_of_swims(ParticleJob& job, std::vector<std::int64_t> counts, std::int64_t coarse,
                        const parallel::Communicator& ranks, Log& log);

/// The particles of a case without a mesh, one set after another. All ranks must make each call.
class SwimRun {
 public:
  /// Opens the particles' sources, and the drafts of their results. All arguments must outlive it.
  SwimRun(const simulation::CaseSettings& settings, const particles::AppliedFields& fields,
          const particles::DeviceFields& on_device, const particles::Matter& matter,
          const std::filesystem::path& folder, const parallel::Communicator& ranks, Log& log);

  /// Returns false as soon as `goes_on` does, which it asks after each round.
  bool swim(TallyRun& tallies, std::vector<ParticleJob>& jobs, const std::function<bool()>& goes_on);
  std::int64_t particles_done() const;
  void serialize(const checkpoint::State& state);
  void commit();

 private:
  struct Set {
    Set(const simulation::CaseSettings& all, std::size_t own_number, const std::filesystem::path& folder,
        const parallel::Communicator& ranks, Log& log);

    const particles::ParticleSettings& settings;
    int number;
    particles::RandomKey key;
    std::unique_ptr<particles::ParticleSource> source;
    particles::ParticleResults results;
    // Each rank has a share of these.
    std::vector<std::int64_t> statuses = std::vector<std::int64_t>(particles::swim_status_names.size());
    std::int64_t steps = 0, coarse = 0;
  };

  bool is_on_a_gpu() const { return on_device_.device().backend() == device::Backend::cuda; }
  bool swim_round(Set& set, particles::SwimEngine& engine, TallyRun& tallies);
  ParticleJob report(const Set& set, double kernel_seconds, double wall_seconds) const;

  const particles::SwimSettings& rules_;
  const particles::AppliedFields& fields_;
  const particles::DeviceFields& on_device_;
  const particles::Matter& matter_;
  const parallel::Communicator& ranks_;
  Log& log_;
  particles::ModeCoverage coverage_;
  std::list<Set> sets_;
  std::list<particles::SwimScreens> screens_;
  std::filesystem::path folder_;
};

}  // namespace curlew::studies

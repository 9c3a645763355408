#pragma once

#include "coupling/final_states.hpp"
#include "coupling/gauss_law.hpp"
#include "coupling/live_tallies.hpp"
#include "coupling/mover.hpp"
#include "coupling/starts.hpp"
#include "coupling/trajectories.hpp"
#include "coupling/wall_loads.hpp"
#include "device/launch.hpp"
#include "monitors/monitor.hpp"

namespace curlew {

/// They must outlive the swarm.
struct SwarmSettings {
  const std::vector<ParticleSettings>& sets;
  const SwimSettings& swim;
  const AppliedFields& applied;
  const std::vector<TallySettings>& tallies;
  std::uint64_t seed;
};

struct SwarmReport {
  std::vector<SetReport> sets;
  std::vector<TallyReport> tallies;
  std::optional<double> gauss_law_error;  ///< the largest that was seen
};

/// All particles in a solver's mesh. They advance once a step, after the fields. All ranks must make each
/// call.
class Swarm final : public Participant, public ParticleMeters {
 public:
  /// Places those whose starts do not depend on the run's length.
  Swarm(const SwarmSettings& settings, Solver& solver, Log& log);

  /// In seconds, for the plasma frequency of those that drive the field.
  double longest_step();
  /// After the initial fields. `whole` is for LiveTallies, and `driven` for GaussLaw.
  void start(const TimeGrid& grid, std::optional<Mesh> whole, const std::vector<int>& driven);
  /// After the solver's step. It waits for the device to sort, and on several ranks to migrate.
  void advance(std::int64_t step) override;
  std::optional<std::string> obstacle_to_new_end(const TimeGrid& earlier, const TimeGrid& grid,
                                                 std::int64_t instant) const override;
  void open(const std::filesystem::path& folder) override { folder_ = folder; }
  void keep(const State& state, const Pause& pause) override;
  std::string checkpoint_group(int /*number*/) const override { return "particles"; }
  /// It writes nothing unless it was opened, and the run has reached its end.
  void close(std::int64_t instant, Log& log) override;
  void add_to(Json& summary) const override;

  /// On all ranks, once it has started.
  std::int64_t count() const { return count_; }
  const Kinds& kinds() const { return kinds_; }
  /// This rank's, whose ids are multiples of `id_step`.
  std::vector<ParticleSighting> sight(std::int64_t id_step);

  void measure_kinetic_energy(double* joules) override;
  bool drive_the_field() const override { return drives_; }
  void take_census(double* row) override;

 private:
  /// The report is the root's.
  SwarmReport finish(const std::filesystem::path& folder);
  void add_sets(bool with_currents, const TimeGrid& grid);
  /// Those outside the swim's own volume.
  void set_aside_those_outside();
  /// Those that start before this c t, or at 0.
  void inject(double until);
  void sort_starts();
  void note_start(const MeshParticle& particle);
  void push_and_migrate();
  void collect_ended();
  /// Throws if a particle has ended where an applied field is not known.
  void refuse_gaps();
  ParticleRecord record_of(const MeshParticle& particle, SwimStatus status) const;
  void follow();
  void sum(ParticleTerms::Of of, std::int64_t from_the_host, double* total);
  std::vector<ElementCharge> charges();
  double plasma_frequency(const std::vector<ElementCharge>& sums) const;
  /// Returns the error in Gauss's law.
  double check_the_coupling();
  /// `records` are this rank's of the set.
  std::optional<double> repeats_per_second(const ParticleSettings& set,
                                           std::span<const ParticleRecord> records) const;
  void warn_of(const SetReport& report, bool is_scaled) const;

  SwarmSettings settings_;
  Solver& solver_;
  const Discretisation& space_;
  Log& log_;
  bool drives_;

  Kinds kinds_;
  Buffer<ParticleKind> device_kinds_;
  Starts starts_;  // its own are those yet to come, the next last
  ParticleStore store_;
  Summation summation_;
  std::vector<ParticleRecord> ended_;
  WallLoads wall_loads_{space_};
  std::int64_t count_ = 0;
  double injected_ = 0;
  TimeGrid grid_{};
  std::optional<std::filesystem::path> folder_;
  SwarmReport report_;
  std::optional<LiveTallies> tallies_;
  std::optional<GaussLaw> gauss_law_;
  std::map<int, Trajectories> trajectories_;  // by set
  std::unique_ptr<Mover> mover_;
  double gauss_law_error_ = 0;
  bool has_warned_of_density_ = false;
};

}  // namespace curlew

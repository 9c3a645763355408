#pragma once

#include "config/requirements.hpp"
#include "monitors/monitor.hpp"
#include "particles/pic/device_migration.hpp"
#include "particles/pic/energy_balance.hpp"
#include "particles/pic/final_results.hpp"
#include "particles/pic/live_tallies.hpp"
#include "particles/pic/mesh_screens.hpp"
#include "particles/pic/pic_diagnostics.hpp"
#include "particles/pic/processes.hpp"
#include "particles/pic/trajectories.hpp"
#include "particles/space_charge/clouds.hpp"
#include "particles/space_charge/flight_resolution.hpp"
#include "particles/space_charge/own_fields.hpp"
#include "particles/space_charge/remnants.hpp"

namespace curlew::particles {

/// The particle-in-cell (PIC) cycle. After each step of the fields it injects, pushes and migrates the
/// particles, and deposits their current. Every call is collective.
class Pic final : public monitors::Participant, public monitors::ParticleMeters {
 public:
  explicit Pic(PicSetup setup) : setup_(std::move(setup)) {}

  /// The limit that the plasma frequency sets on the time step, in seconds.
  double longest_step() const { return diagnostics_.longest_step(injector_); }
  /// The initial fields must be set. `whole` goes to LiveTallies, and `driven` to GaussLaw.
  void start(const monitors::TimeGrid& grid, std::optional<mesh::Mesh> whole, const std::vector<int>& driven);

  /// This waits for the device when it sorts, and whenever it migrates through the host.
  void advance(std::int64_t step) override;
  std::optional<std::string> obstacle_to_new_end(const monitors::TimeGrid& earlier,
                                                 const monitors::TimeGrid& grid,
                                                 std::int64_t instant) const override;
  void open(const std::filesystem::path& folder) override { folder_ = folder; }
  void serialize(const checkpoint::State& state, const monitors::Pause& pause) override;
  std::string checkpoint_group(int /*number*/) const override { return "particles"; }
  /// Writes the results, if it was opened and the run has reached its end.
  void close(std::int64_t instant, Log& log) override;
  bool is_unresolved() const override { return resolution_.value().is_unresolved(); }
  void add_to(results::Json& summary) const override;

  void measure_kinetic_energy(double* joules) override { diagnostics_.measure_kinetic_energy(joules); }
  bool drive_the_field() const override { return setup_.is_two_way; }
  void take_census(double* row) override;

  /// The number of particles on all ranks, which is known after `start`.
  std::int64_t count() const { return count_; }
  /// This rank's particles in flight, as of their last sort.
  int own_count() const { return particles_.sorted_size(); }
  /// Those in each of its elements, now. This waits for the device, and does not communicate.
  std::vector<int> count_by_element() { return particles_.count_by_element(); }
  const Kinds& kinds() const { return injector_.kinds(); }
  /// Samples this rank's particles whose ids are multiples of `id_step`.
  std::vector<ParticleSample> sample(std::int64_t id_step);

 private:
  /// Whether the host must see each step's ended particles at once.
  bool adds_particles() const { return !processes_.value().empty() || !remnants_.empty(); }
  void tune_applied_fields();
  /// The first so many begin histories, and the others are secondaries.
  void inject(std::span<const MeshParticle> particles, std::size_t primaries);
  void inject_until(double until);
  void add_own_fields(std::int64_t instant);
  void push_and_migrate();
  /// Takes the queued events, which are the particles that have ended since the last sort, to all who record
  /// them, and returns them.
  std::vector<MeshParticle> process_ended();
  /// Returns the error in Gauss's law.
  double check_diagnostics();
  /// Throws if a particle has ended where an applied field is not known.
  void refuse_gaps();

  PicSetup setup_;
  const parallel::Communicator& ranks_ = setup_.space.ranks;
  Injector injector_{setup_};
  ParticleContainer particles_{setup_.space};
  PicDiagnostics diagnostics_{setup_, particles_};
  FinalResults results_{setup_, injector_};
  Trajectories trajectories_{setup_, injector_.kinds()};
  Clouds clouds_{setup_};
  Remnants remnants_;
  std::optional<FlightResolution> resolution_;
  std::optional<EnergyBalance> balance_;
  std::optional<OwnFields> own_fields_;
  std::optional<Processes> processes_;
  std::optional<MeshScreens> screens_;
  std::optional<LiveTallies> tallies_;
  std::unique_ptr<Mover> mover_;
  std::unique_ptr<DeviceMigration> device_migration_;  // null if the host takes the leavers
  monitors::TimeGrid grid_{};
  std::int64_t count_ = 0;
  std::optional<std::filesystem::path> folder_;
  bool has_finished_ = false;
};

config::Requirements requirements_in_a_mesh(const ParticleSettings& set, double count);

}  // namespace curlew::particles

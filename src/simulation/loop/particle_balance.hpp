#pragma once

#include "simulation/model/field_simulation.hpp"

namespace curlew::simulation {

/// Judges when particles have so unbalanced the ranks that the mesh is to be partitioned anew. All ranks must
/// make each call, and all get one answer.
class ParticleBalance {
 public:
  /// It must be made before the case's files are read.
  ParticleBalance(const CaseSettings& settings, Log& log);

  /// Watches a simulation that took so long to build. It must have particles.
  void watch(FieldSimulation& simulation, double seconds);
  /// A new partition also writes a checkpoint, and reads it back.
  void note_checkpoint(double seconds) { checkpoint_seconds_ = simulation_->space().ranks.max(seconds); }
  /// The time of a step over that of a perfect partition, as last seen.
  double imbalance() const { return imbalance_; }
  /// Whether a new partition could make a step noticeably faster. This waits for the device.
  bool could_gain();

  /// The time loop must call `is_due` at least this often.
  std::int64_t longest_interval() const { return every_.value_or(0) > 0 ? *every_ : INT64_MAX; }
  /// Notes that some steps, up to `instant`, took so long. It seldom waits for the device.
  bool is_due(std::int64_t instant, std::int64_t steps, double seconds, std::int64_t steps_left);
  /// Makes it never due again.
  void give_up() { every_ = 0; }

  /// For ModelOptions::particles.
  std::vector<std::array<std::int32_t, 2>> counts_at_root();

 private:
  void measure(double own_particles);

  bool inputs_have_changed() const;
  /// That of a new partition, in seconds.
  double cost() const { return build_seconds_ + 2 * checkpoint_seconds_.value_or(build_seconds_); }

  Log& log_;
  std::optional<int> every_;
  // A new partition reads the case's files again, and users edit them while a job runs.
  std::map<std::filesystem::path, std::filesystem::file_time_type> inputs_;
  FieldSimulation* simulation_ = nullptr;
  double most_field_work_ = 0, mean_field_work_ = 0, mean_particle_work_ = 0;
  double imbalance_ = 1, imbalance_before_ = 1;  // now, and before the last new partition

  double build_seconds_ = 0;
  std::optional<double> checkpoint_seconds_;
  double saved_ = 0, lost_ = 0;  // the seconds that the last new partition has saved, and those lost since
  double patience_ = 1;
};

}  // namespace curlew::simulation

#pragma once

#include "checkpoint/state.hpp"
#include "io/vtk/polylines.hpp"
#include "parallel/table_writer.hpp"
#include "particles/tracking/particle_source.hpp"
#include "particles/tracking/swimmer.hpp"

namespace curlew::particles {

/// The names that a table's column "species" may hold.
std::vector<std::string> species_names();
std::vector<io::ColumnSpec> final_state_columns();
inline void write_final_state(const ParticleLabel& label, const Kinematics<double>& state, SwimStatus status,
                              parallel::TableRows& row) {
  const auto& [x, p, path, time] = state;
  row(label.id, label.species->name, label.weight, x.x, x.y, x.z, p.x, p.y, p.z, time / si::c0, path,
      swim_status_names[static_cast<int>(status)]);
}

/// An empty set of polylines, with the point arrays of trajectories.
io::Polylines empty_trajectories();
void append_point(const TrackPoint& point, io::Polylines& lines);

/// Writes the files of one set of particles. All calls are collective.
class ParticleResults {
 public:
  ParticleResults(const ParticleSettings& settings, const std::filesystem::path& folder,
                  const parallel::Communicator& ranks);

  /// Adds one round, whose final states are in `batch`. Only trajectories need `starts`.
  void add(const std::vector<Swimmer>& starts, const ParticleBatch& batch, SwimEngine& engine);
  void serialize(const checkpoint::State& state);
  /// Finishes the files, and moves them to their final names.
  void commit(Log& log);

 private:
  void add_trajectories(const std::vector<Swimmer>& starts, const ParticleBatch& ends, SwimEngine& engine);

  parallel::Communicator ranks_;
  parallel::TableWriter table_;
  std::optional<std::filesystem::path> trajectory_file_;
  io::Polylines lines_ = empty_trajectories();  // on the root
  std::int64_t points_so_far_ = 0;
};

}  // namespace curlew::particles

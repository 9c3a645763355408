// The tables of a case that belong to no feature: [mesh], [solver] and [checkpoint].
#pragma once

#include "config/table.hpp"
#include "device/device.hpp"
#include "dg/space/scheme.hpp"
#include "mesh/read/mesh_settings.hpp"
#include "parallel/transport/transport_kind.hpp"

namespace curlew::simulation {

/// A choice that the user may leave to curlew. An explicit choice is honoured or refused, never changed.
template <class T>
struct Preference {
  std::optional<T> value;
  Origin origin;
};

struct RunLength {
  static constexpr std::int64_t most_steps = 1'000'000'000;

  std::optional<double> end_time;  ///< in seconds
  std::optional<std::int64_t> steps;
  Origin origin;

  bool ends_by_itself() const { return !end_time && !steps; }
  /// The length of a run with an explicit end, given its time step.
  double seconds(double step) const {
    return end_time.value_or(static_cast<double>(steps.value_or(0)) * step);
  }
};

/// A rank's place on a node that it shares with the ranks of other runs.
struct Seat {
  int rank_on_node, gpu_sharers;
};

struct SolverSettings {
  static constexpr int largest_batch = 256;

  int order;
  dg::Precision precision;
  Preference<device::Backend> backend;
  Preference<dg::PipelineKind> pipeline;
  Preference<dg::Stepping> stepping;
  Preference<dg::IntegratorKind> integrator;
  RunLength length;
  std::optional<int> batch;          ///< how many turns advance together
  std::optional<int> balance_every;  ///< the steps between looks at the particles' balance
  Preference<int> groups;            ///< of ranks, which share the turns among them
  parallel::TransportChoice halo;
  std::optional<double> accuracy;      ///< which a [model] always has
  std::optional<double> memory_limit;  ///< of the refinement, in bytes on one rank's device
  std::optional<Seat> seat;
  bool corrects_edges = true;
  bool is_order_given = false;
  bool is_stepped_by_hand = false;  ///< by a program, which may set the fields later
  bool is_precision_given = false;
  bool counts_launch_cost = true;  ///< Without it, the LTS levels are the same on every backend.
};

/// Times are in seconds of the wall clock.
struct CheckpointSettings {
  bool is_given = false;
  std::optional<std::int64_t> every_steps;
  std::optional<double> every_wall_time, wall_time_limit, stall_limit;
  /// A run without an interval saves its first checkpoint after this time.
  double first_automatic = 60;
  /// Whether automatic checkpoints stay after the run has finished, as an order study needs.
  bool outlast_the_run = false;

  bool has_interval() const { return every_steps || every_wall_time; }
};

std::vector<config::Section> run_sections();
mesh::MeshSettings read_mesh(const config::Table& table);
/// Reads all of [solver] but the length of the run.
SolverSettings read_solver(const config::Table& table);
/// `need_for_an_end` says why the run cannot stop on convergence, if it cannot.
RunLength read_length(const config::Table& table, const std::optional<std::string>& need_for_an_end);
CheckpointSettings read_checkpoint(const config::Table& table);

}  // namespace curlew::simulation

#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "case/case.hpp"
#include "core/stopwatch.hpp"
#include "coupling/swarm.hpp"
#include "maxwell/feeds.hpp"
#include "maxwell/time_step.hpp"
#include "monitors/convergence.hpp"
#include "simulation/resolution.hpp"
#include "simulation/time_loop.hpp"

namespace curlew {

/// Reads the file on the root, and parses it on all ranks. Each override is KEY=VALUE.
Case load_case(const std::filesystem::path& file, const std::vector<std::string>& overrides,
               const Communicator& ranks);

/// A case that has passed every check and is ready to step. Up to there, no result has been touched.
/// All ranks must make each call.
class Simulation : Immovable {
 public:
  /// Sees the whole mesh, on the root, before it is partitioned.
  using MeshInspector = std::function<void(const Mesh&)>;

  Simulation(const Case& settings, const Communicator& ranks, Log& log, const MeshInspector& inspect = {});

  Solver& solver() { return *solver_; }
  /// Null without particles.
  Swarm* swarm() { return swarm_ ? &*swarm_ : nullptr; }
  const TimeGrid& grid() const { return grid_; }
  const TimeStepLimit& limit() const { return limit_; }
  const std::optional<Resolution>& resolution() const { return resolution_; }

  /// Leaves a summary whether the run finishes or fails. `clock` times the whole run.
  void run(const std::filesystem::path& folder, const Stopwatch& clock);

 private:
  void add_monitors(const Case& settings);
  void plan_time(const Case& settings);
  LoopResult run_pass(std::span<const std::unique_ptr<Monitor>> monitors);
  void drive_other_ports(LoopResult& so_far);

  const Communicator& ranks_;
  Log& log_;
  std::unique_ptr<Device> device_;
  std::optional<Mesh> whole_mesh_;  // the root's, until a tally on it has taken it
  MeshPart part_;
  std::optional<Solver> solver_;
  std::optional<Feeds> feeds_;
  AppliedFields applied_;
  std::optional<Swarm> swarm_;
  std::vector<std::unique_ptr<Monitor>> monitors_;
  TimeStepLimit limit_{};
  TimeGrid grid_{};
  std::optional<Timescales> timescales_;  // if there are results that converge

  /// S-parameters take a pass for each port.
  struct Sweep {
    std::size_t monitor;
    Waveform pulse;
  };
  std::optional<Sweep> sweep_;
  std::optional<Resolution> resolution_;
};

}  // namespace curlew

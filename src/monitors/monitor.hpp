#pragma once

#include <filesystem>
#include <memory>

#include "core/log.hpp"
#include "maxwell/solver.hpp"
#include "monitors/settings.hpp"
#include "monitors/time_grid.hpp"

namespace curlew {

/// The time loop collects its monitors before more instants than this have been observed.
inline constexpr int most_uncollected_instants = 256;

/// Watches a run. All ranks make each call, and any error reaches all of them.
class Monitor : Immovable {
 public:
  virtual ~Monitor() = default;

  /// Learns the run's steps, and throws an InputError if it could make nothing of them. It must not
  /// communicate.
  virtual void plan(const TimeGrid& grid, Log& log) = 0;
  /// Creates its files. Until then it has touched none, so bad input costs no earlier result.
  virtual void open(const std::filesystem::path& folder) = 0;
  /// Queues its work on the present fields. It must not communicate, and should not wait.
  virtual void observe(std::int64_t instant) = 0;
  /// Writes out what it saw up to `instant`, which the device has reached.
  virtual void collect(std::int64_t instant) = 0;
  /// Ends the run at `instant`, and returns when its files are whole.
  virtual void close(std::int64_t instant, Log& /*log*/) { collect(instant); }
};

/// What monitors may ask of a run's particles. Each call queues this rank's share, into pinned memory.
class ParticleMeters {
 public:
  virtual ~ParticleMeters() = default;

  virtual void measure_kinetic_energy(double* joules) = 0;
  virtual std::vector<std::string> census_columns() const = 0;
  /// All ranks must call it. It may wait for the device.
  virtual void take_census(double* row) = 0;
};

/// All ranks must call it. The solver and any particles must outlive the monitor.
std::unique_ptr<Monitor> make_monitor(const MonitorSettings& settings, const Solver& solver,
                                      ParticleMeters* particles = nullptr);

// One for each kind, each in its own file.
std::unique_ptr<Monitor> make_monitor(const MonitorSettings& settings, const ProbeSettings& kind,
                                      const Solver& solver);
std::unique_ptr<Monitor> make_monitor(const MonitorSettings& settings, const EnergySettings& kind,
                                      const Solver& solver, ParticleMeters* particles);
std::unique_ptr<Monitor> make_monitor(const MonitorSettings& settings, const CensusSettings& kind,
                                      const Solver& solver, ParticleMeters* particles);
std::unique_ptr<Monitor> make_monitor(const MonitorSettings& settings, const FieldsSettings& kind,
                                      const Solver& solver);
std::unique_ptr<Monitor> make_monitor(const MonitorSettings& settings, const ResonancesSettings& kind,
                                      const Solver& solver);
std::unique_ptr<Monitor> make_monitor(const MonitorSettings& settings, const SpectrumSettings& kind,
                                      const Solver& solver);

}  // namespace curlew

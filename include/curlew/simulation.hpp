#pragma once

#include <cstdint>
#include <memory>

#include "curlew/case.hpp"
#include "curlew/options.hpp"
#include "curlew/results.hpp"
#include "curlew/vector.hpp"

namespace curlew {

struct Fields {
  Vector E{}, H{};
};

/// A particle in a mesh.
struct LiveParticle {
  Vector position, momentum;  ///< in m and eV/c
  double charge, mass;        ///< in e and eV/c²
  double weight, time, path;
  std::int64_t id;
  std::int32_t set;  ///< its [[particles]] table, from 0
};

/// A case with a mesh, for a program that runs the time loop itself. Destroy it before MPI is finalised.
class CURLEW_PUBLIC Simulation {
 public:
  /// Has the fields alone, with their media, walls and sources. It writes no file, and has no end time.
  /// Monitors record nothing, but their bands tune the PML and the fitted media, and `s_parameters` drives
  /// the first port.
  explicit Simulation(const Case& setup, const Options& options = {});
  /// Has all that `run` has, and records into the folder. It takes a run's equal steps up to the case's end,
  /// on the first mesh of any refinement. If ports take turns, the steps by hand are those of the first.
  static Simulation recording(const Case& setup, const std::filesystem::path& folder,
                              const Options& options = {});
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  double time() const;
  /// The longest step that meets the CFL limit, and resolves the sources' formulas up to the case's end.
  double time_step() const;

  /// Advances by `count` times `time_step()`, but not beyond a recording's end. Where a source's formula
  /// needs it, `step` and `step_to` take shorter steps, or end a step at a jump. With `handles_signals`, a
  /// stop signal makes both throw an Error with ExitStatus::stopped; a recording has then ended, with a
  /// checkpoint.
  void step(std::int64_t count = 1);
  /// Advances to exactly this time, in the fewest steps. A recording goes to the nearest step.
  void step_to(double time);

  /// Whether a recording has reached its end or has converged, and has written its results.
  bool has_ended() const;
  /// Takes a recording's remaining steps.
  Results finish();
  /// Where a recording's results are, or its traces so far. They lag the fields by one step.
  std::filesystem::path folder() const;

  /// Sets E and H, but not the state of media and walls. Several threads may call `fields` at once. A
  /// recording allows it before its first step, if it has neither particles nor turns.
  void set_fields(const std::function<Fields(const Vector& position)>& fields);
  /// The same by one call on each rank, with all of that rank's positions.
  void set_fields_at_once(
      const std::function<std::vector<Fields>(const std::vector<Vector>& positions)>& fields);

  enum class Outside { refuse, nan };
  /// Every rank passes the same points, and gets all the values.
  std::vector<Fields> sample(const std::vector<Vector>& positions, Outside outside = Outside::refuse) const;
  Fields sample_at(const Vector& position) const;
  /// The stored energy in joules, as the `energy` monitor reports it.
  double energy() const;
  /// All that are in flight, by set and id, on every rank.
  std::vector<LiveParticle> particles() const;

 private:
  class Parts;
  explicit Simulation(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace curlew

// curlew's public API. Every call in this header is collective over MPI_COMM_WORLD, from one thread per rank.
// curlew initialises and finalises MPI, unless the program has initialised it. Units are SI, except that
// particles use eV and e. Errors are thrown as curlew::Error.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <iostream>
#include <memory>

#include "curlew/case.hpp"
#include "curlew/results.hpp"
#include "curlew/version.hpp"

namespace curlew {

struct Options {
  std::ostream* log = &std::cerr;  ///< receives the first rank's messages; null for none
  bool resume = false;             ///< continues from a checkpoint, as `--resume` does
};

/// Runs a case, as `curlew run CASE --out FOLDER` does; an empty folder means the default. A run that fails
/// throws. One that a signal or its time limit stops returns ExitStatus::stopped in its results.
CURLEW_PUBLIC Results run(const Case& setup, const std::filesystem::path& folder,
                          const Options& options = {});

using Vector = std::array<double, 3>;

struct Fields {
  Vector E{}, H{};
};

/// A case's fields, with its media, walls and sources, for a program that runs the time loop itself. It
/// writes no file, and has no end time. Monitors record nothing, but their bands tune the PML and the fitted
/// media, and `s_parameters` drives the first port. Destroy it before MPI is finalised.
class CURLEW_PUBLIC Simulation {
 public:
  explicit Simulation(const Case& setup, const Options& options = {});
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  double time() const;
  /// The longest step that meets the CFL limit, and resolves the sources' formulas up to the case's end.
  double time_step() const;

  /// Advances by `count` times `time_step()`. Where a source's formula needs it, `step` and `step_to` take
  /// shorter steps, or end a step at a jump.
  void step(std::int64_t count = 1);
  /// Advances to exactly this time, in the fewest steps.
  void step_to(double time);

  /// Sets E and H, but not the state of media and walls. Several threads may call `fields` at once.
  void set_fields(const std::function<Fields(const Vector& position)>& fields);
  /// Every rank passes the same points, and gets all the values.
  std::vector<Fields> sample(const std::vector<Vector>& positions) const;
  Fields sample_at(const Vector& position) const;
  /// The stored energy in joules, as the `energy` monitor reports it.
  double energy() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

struct Particle {
  double charge = 0;  ///< in e
  double mass = 0;    ///< in eV/c²
  Vector position{};
  Vector momentum{};  ///< in eV/c
  double time = 0, path = 0;
  /// Why its track ended, as in the results' column "status".
  std::string
      status{};  // NOLINT(readability-redundant-member-init): it may then be left out without a warning
};

/// Tracks this rank's particles through the `[[applied_field]]` of a case without a mesh, until one of the
/// end conditions in its `[swim]` is met.
CURLEW_PUBLIC std::vector<Particle> swim(const Case& setup, std::vector<Particle> particles,
                                         const Options& options = {});

}  // namespace curlew

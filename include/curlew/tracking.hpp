// Swims and fits in memory. They take the [[applied_field]], [swim] and [solver] of a case without a mesh,
// and each rank brings its own particles or tracks.
#pragma once

#include <cstddef>
#include <limits>
#include <optional>

#include "curlew/case.hpp"
#include "curlew/fitted_track.hpp"
#include "curlew/options.hpp"

namespace curlew {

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

/// A known species, such as "e-", at rest at the origin.
CURLEW_PUBLIC Particle particle_of(const std::string& species);

/// Tracks particles until one of the end conditions in `[swim]` is met.
CURLEW_PUBLIC std::vector<Particle> swim(const Case& setup, std::vector<Particle> particles,
                                         const Options& options = {});

/// A number for each particle, in the caller's memory.
template <class T>
struct Column {
  T* first = nullptr;
  std::ptrdiff_t stride = 1;  ///< from one particle's to the next. With 0, they all share one.

  T& operator[](std::ptrdiff_t particle) const { return first[particle * stride]; }
};

template <class T>
struct StateColumns {
  std::array<Column<T>, 3> position, momentum;
  Column<T> time, path;
};

struct ParticleColumns {
  std::ptrdiff_t count = 0;
  Column<const double> charge, mass;
  StateColumns<const double> starts;
  StateColumns<double> ends;      ///< which may be the starts' memory
  Column<std::uint8_t> statuses;  ///< gets places in `swim_statuses()`
};

/// The same, for many particles in arrays. It holds only a batch of them at a time.
CURLEW_PUBLIC void swim_columns(const Case& setup, const ParticleColumns& particles,
                                const Options& options = {});
CURLEW_PUBLIC const std::vector<std::string>& swim_statuses();

/// What the files of `[fit]` hold, in SI and eV/c.
struct FitProblem {
  struct Guess {
    double charge;
    Vector position, momentum;
  };
  struct Hit {
    std::int64_t track, wire;  ///< places in `guesses` and `wires`
    double distance, sigma;
  };
  struct Plane {
    Vector origin, u, v;  ///< the last two are the directions along which it measures
  };
  /// A strip leaves one of its coordinates NaN.
  struct PlaneHit {
    std::int64_t track, plane;
    double u, sigma_u;
    double v = std::numeric_limits<double>::quiet_NaN(), sigma_v = 0;
  };

  std::vector<std::array<Vector, 2>> wires;  ///< two points of each
  std::vector<Guess> guesses;
  std::vector<Hit> hits;
  std::vector<std::string> hypotheses{"pi"};
  // NOLINTBEGIN(readability-redundant-member-init): they may then be left out without a warning
  std::vector<Plane> planes{};
  std::vector<PlaneHit> plane_hits{};
  std::optional<bool> outliers{};  ///< whether to drop them; by default, only if the case has material
  // NOLINTEND(readability-redundant-member-init)
};

/// A row of a fit's table of residuals. All is NaN without a fit.
struct FittedHit {
  double residual, pull, unbiased_residual, unbiased_sigma, weight;
};

struct FitSolution {
  std::vector<FittedTrack> tracks;       ///< by track, and then by hypothesis
  std::vector<double> residuals, pulls;  ///< by hit as given, and then by hypothesis; NaN without a fit
  // NOLINTBEGIN(readability-redundant-member-init)
  std::vector<FittedHit> hits{};        ///< likewise, with all columns
  std::vector<FittedHit> plane_hits{};  ///< by hit, then by u and v, and then by hypothesis
  // NOLINTEND(readability-redundant-member-init)
};

CURLEW_PUBLIC FitSolution fit_tracks(const Case& setup, const FitProblem& problem,
                                     const Options& options = {});
CURLEW_PUBLIC const std::vector<std::string>& fit_statuses();

}  // namespace curlew

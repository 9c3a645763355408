// What a fit takes, and what it gives.
//
// The parameters are the offsets u and v in the plane through the guess, normal to its momentum; the slopes
// of the direction along u and v; and q/p, in units of 1 over the guess's momentum.
#pragma once

#include <cstdint>

#include "core/vec3.hpp"
#include "fit/fit_algebra.hpp"

namespace curlew::fit {

enum class FitStatus : std::int32_t {
  converged,
  too_few_hits,
  no_guess,
  no_curvature,
  undetermined,
  hits_not_reached,
  not_converged
};

/// A wire, or one coordinate of a plane. Its vectors have a length of 1.
struct alignas(16) Sensor {
  enum class Kind { wire, u, v };

  Point point;
  Vec3<double> direction;  ///< along a wire, or normal to a plane
  Vec3<double> axis;       ///< along which a plane measures, from `point`
  Kind kind;

  CURLEW_HOST_DEVICE bool is_plane() const { return kind != Kind::wire; }
};

struct Hit {
  std::int32_t sensor;
  double distance, sigma;
};

struct Guess {
  Point position;
  Vec3<double> momentum;
  double charge;
  std::int64_t first_hit;
  std::int32_t hit_count;
};

struct FitResult {
  FitStatus status;
  std::int32_t iterations, outliers;
  double chi2;
  double score;  ///< -2 ln(likelihood), up to a constant, which ranks the mass hypotheses
  FitVector parameters;
  FitMatrix covariance;
  bool was_stuck;  ///< tracking failed at `stuck_at` in some iteration
  Point stuck_at;
};

struct alignas(16) HitResult {
  double residual;  ///< the measured distance minus the track's
  /// The same for a fit without this hit, and its error. They are NaN if the other hits predict nothing here.
  double unbiased_residual, unbiased_sigma;
  double weight;  ///< the probability that it is no outlier
};

/// The reference plane through a guess. u is along z × normal, or along x where that vanishes.
struct FitFrame {
  Point origin;
  Vec3<double> normal, u, v;
  double momentum;

  CURLEW_HOST_DEVICE explicit FitFrame(const Guess& guess)
      : origin(guess.position), normal{}, u{1, 0, 0}, v{}, momentum(norm(guess.momentum)) {
    normal = 1 / momentum * guess.momentum;
    if (const double across = std::hypot(normal.x, normal.y); across > 0) {
      u = {-normal.y / across, normal.x / across, 0};
    }
    v = cross(normal, u);
  }

  CURLEW_HOST_DEVICE Point position_at(const FitVector& p) const {
    return origin + p.at[0] * u + p.at[1] * v;
  }
  CURLEW_HOST_DEVICE Vec3<double> heading_at(const FitVector& p) const {
    return normal + p.at[2] * u + p.at[3] * v;
  }
  CURLEW_HOST_DEVICE Vec3<double> momentum_at(const FitVector& p) const {
    return momentum / (std::abs(p.at[4]) * norm(heading_at(p))) * heading_at(p);
  }
};

}  // namespace curlew::fit

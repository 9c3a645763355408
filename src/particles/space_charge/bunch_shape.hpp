#pragma once

#include "mesh/search/locate.hpp"
#include "particles/container/injector.hpp"

namespace curlew::particles {

/// e / (4π ε0), in V m.
inline constexpr double volt_metres_per_charge = si::elementary_charge / (2 * two_pi * si::eps0);

/// The last of the three lies along the direction.
std::array<Point, 3> axes_along(const Point& direction);
Point extents_of(const Corners& corners, const std::array<Point, 3>& axes);
/// The rms sizes from which on a bunch counts as spanning the bounds, and so has no edge to resolve.
Point spanning_sigmas_in(const Bounds& bounds, const std::array<Point, 3>& axes);
/// The upwind flux damps the part of a point charge's field that is not smooth, which acts as a friction.
/// This is its rate per metre of c t, times the particle's energy, over its weight and its charge squared.
double friction_in(const mesh::PartElement& element, int order);
/// Keeps two digits, so that the rounding of sums over the ranks decides nothing.
double rounded(double value);

/// The particles of one kind as they start, and the mesh around them. Lengths are in metres.
struct BunchShape {
  /// Collective.
  BunchShape(int own_kind, const LoadedParticles& loaded, const dg::Discretisation& space);

  int kind;
  double count = 0, weight = 0;  ///< in all
  double gamma = 1, beta = 0;    ///< of the mean momentum
  bool is_timed = false;         ///< whether they start at different times
  Point centre{};
  std::array<Point, 3> axes{};  ///< the last lies along the mean momentum
  Point sigmas{};               ///< the rms sizes along those, with the start times counted as lengths
  Point element_sizes{};  ///< the mean extents of its elements along those, which for a beam are those on its
                          ///< way
  Point spanning_sigmas{};
  double thickness = Bounds::infinity;  ///< of a relativistic beam's thin parts, such as a hollow one's wall

  /// Its E and B nearly cancel, so any error in either counts.
  bool is_relativistic() const { return gamma > 2; }
  /// Points on a beam's straight way through the mesh's bounds.
  std::vector<Point> way_through(const Bounds& bounds) const;
};

}  // namespace curlew::particles

#pragma once

#include "mesh/search/locate.hpp"
#include "particles/pic/injector.hpp"

namespace curlew::particles {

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
  Point spanning_sigmas{};  ///< from which on it counts as spanning the mesh

  /// Its E and B nearly cancel, so any error in either counts.
  bool is_relativistic() const { return gamma > 2; }
  /// Points on a beam's straight way through the mesh's bounds.
  std::vector<Point> way_through(const Bounds& bounds) const;
};

}  // namespace curlew::particles

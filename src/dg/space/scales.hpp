#pragma once

#include "core/constants.hpp"
#include "core/eh.hpp"
#include "core/tetrahedron.hpp"

namespace curlew::dg {

/// Converts between SI and the solver's units, in which the mesh is about 1 across, c is 1, and H is
/// multiplied by Z0. Positions enter only as differences, taken in double precision.
class Scales {
 public:
  explicit Scales(double mesh_size) : length_(mesh_size) {}

  Edges<double> edges(const Corners& corners_in_metres) const {
    const Edges<double> edges = edges_of(corners_in_metres);
    return {(1 / length_) * edges.r, (1 / length_) * edges.s, (1 / length_) * edges.t};
  }

  /// The solver's units, in SI.
  double metres() const { return length_; }
  double seconds() const { return length_ / si::c0; }
  double joules() const { return si::eps0 * length_ * length_ * length_; }
  static constexpr double h_unit = 1 / si::z0;

  static EH<double> from_si(const EH<double>& q) { return {q.E, si::z0 * q.H}; }
  static EH<double> to_si(const EH<double>& q) { return {q.E, h_unit * q.H}; }

 private:
  double length_;
};

}  // namespace curlew::dg

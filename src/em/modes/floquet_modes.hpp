#pragma once

#include "core/band.hpp"
#include "dg/space/surface.hpp"
#include "em/modes/modal_fields.hpp"

namespace curlew::em {

/// The plane of a Floquet port. The azimuth runs from its first axis towards its second: from x to y across
/// z, from y to z across x, and from z to x across y.
std::array<Point, 2> floquet_axes(const Point& normal);

/// The diffraction orders through one end of a periodic cell.
class FloquetOrders {
 public:
  /// `tilt` is the incident wave's vector along the port, over ω / c, and `azimuth` its angle. This rank must
  /// have the whole surface. Throws an InputError unless that is the end of a cell, in one isotropic medium.
  FloquetOrders(const dg::Surface& surface, const dg::Discretisation& space, const Point& tilt,
                double azimuth);

  /// Two for each order that travels below this frequency.
  int modes_below(double hertz) const;

  /// TE and then TM for each order, by rising cutoff: at least `count` modes, and all that travel in the
  /// band or reach across a `lead` of so many metres. They are in the tilted time of dg::TiltedTime, in which
  /// each order's pattern repeats from cell to cell.
  ModalFields fields(int count, const Band& band, double lead) const;

  /// More would take too many turns, and too much time in each.
  static constexpr int most_modes = 100;

 private:
  struct Order {
    int m, n;
    Point vector;   ///< of the reciprocal lattice
    double cutoff;  ///< as ω / c
  };

  std::vector<Order> orders(double hertz) const;
  std::array<ModeSample, 2> samples_of(const Order& order, double hertz) const;

  const dg::Surface& surface_;
  const dg::Discretisation& space_;
  Point tilt_, normal_;
  std::array<Point, 2> axes_, reciprocal_;
  Point along_incidence_;
};

}  // namespace curlew::em

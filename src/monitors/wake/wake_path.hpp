// The integral of Ez along a test charge's path, and its gradient across the path.
//
// At v = c that integral is harmonic in the test charge's offset. So its mean over a ring is its value at the
// centre, and the first harmonic gives the gradient, with no derivative of the fields. Beyond the mesh, each
// endless pipe adds  ∓∫ ∇G · (E + Z0 H × z) dA  over its end, where G is the test charge's potential in that
// pipe.
#pragma once

#include "dg/access/field_functionals.hpp"
#include "em/beam/bunch.hpp"

namespace curlew::monitors {

/// The longitudinal wake potential, and the slopes along s of the two transverse ones, in SI.
using WakeParts = std::array<double, 3>;

class WakePath {
 public:
  /// The bunch must outlive it. All ranks must call it.
  WakePath(const em::Bunch& bunch, const Point& offset, const Origin& origin,
           const dg::Discretisation& space);

  /// The z of each station. Its three functionals are its share of the WakeParts, when the test charge
  /// passes.
  const std::vector<double>& stations() const { return stations_; }
  std::vector<dg::FieldFunctionals::Tap> take_taps() { return std::move(taps_); }

  /// From the sum over the stations, which it takes at s and at a step to either side.
  WakeParts at_the_centre(const std::function<WakeParts(double s)>& of_the_stations, double s,
                          double step) const;

 private:
  /// A line of the ring, folded into the mesh.
  struct Line {
    Folding folding;
    WakeParts shares;  ///< of its Ez in the mean, and in the gradient
    /// Through the elements that lack the bunch's field, and through those that lack the exit's.
    std::array<double, 2> lengths{};
  };

  void add_lines(double spacing);
  void add_pipe(const em::PipeSection& pipe, double sign);
  void add_end(double z, double sign);
  /// Adds E · `weights[part]` at a point to a station.
  void add_taps(const mesh::PointInElement& point, int station, const std::array<Point, 3>& weights);
  void add_known_fields();

  const em::Bunch& bunch_;
  const dg::Discretisation& space_;
  std::vector<Line> lines_;
  std::vector<double> stations_;
  std::vector<dg::FieldFunctionals::Tap> taps_;
  std::vector<WakeParts> known_;  // for a unit of each of the bunch's waveforms
  double blur_ = 0;               // the ring's mean lacks so many times the second derivative along s
};

}  // namespace curlew::monitors

// Estimates of how waves travel and resonate in a model, made without solving for them. All ranks must make
// each call that takes a Discretisation.
#pragma once

#include <span>
#include <vector>

#include "dg/space/discretisation.hpp"
#include "em/ports/port.hpp"

namespace curlew::simulation {

/// The time in which a wave packet crosses the mesh's diagonal, at the band's slowest group velocity. It
/// passes through the whole of each slow medium, and travels as in the slowest port's guide.
double transit_time(const dg::Discretisation& space, std::span<const em::Port> ports, const Band& band);

/// Counts the resonances that a model may hold, by Weyl's law. In a model that radiates, only dense media
/// hold any.
class ModeDensity {
 public:
  /// The media are evaluated at `hertz`.
  ModeDensity(const dg::Discretisation& space, double hertz);

  double modes_in(const Band& band) const;

 private:
  double per_cubed_hertz_ = 0;
  double per_squared_hertz_ = 0;  // for a model that is thinner than half a wavelength
};

/// The cutoffs nearest to the band, below and above it, of a model that is open along some axes and has walls
/// or periodic pairs along the others. They are those of a rectangular guide that fills the bounding box.
std::vector<double> cutoffs_of_open_ends(const dg::Discretisation& space, const Band& band);

}  // namespace curlew::simulation

// Estimates of how waves travel and resonate in a model, made without solving for them. All ranks must make
// each call that takes a Discretisation.
#pragma once

#include <span>
#include <string>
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

/// A frequency at which some wave stands still, and so rings as a power of t, which no few poles describe.
struct Cutoff {
  double hertz;
  bool is_driven;  ///< whether a port launches that wave, which otherwise only scattering reaches
  std::string name;
  int port = 0;            ///< counted from 1, if it is driven
  double useful_from = 0;  ///< where that port's results begin
};

/// Those of the ports' modes and the next one, and of the model's open ends near the band.
std::vector<Cutoff> cutoffs_of(const dg::Discretisation& space, std::span<const em::Port> ports,
                               const Band& band);

}  // namespace curlew::simulation

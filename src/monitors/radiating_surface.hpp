#pragma once

#include <vector>

#include "core/constants.hpp"
#include "maxwell/feeds.hpp"
#include "maxwell/surface_spectra.hpp"

#include "config/schema.hpp"

namespace curlew {

/// A closed surface from which the field far away can be had: in one transparent medium, and outside any
/// total field.
class RadiatingSurface {
 public:
  static Key key() {
    return {"surface", "name or number", "A closed one, around the objects and outside any total field."};
  }

  /// All ranks must call it. Throws an InputError for any other surface.
  RadiatingSurface(const GroupName& name, const Discretisation& space, const Feeds& feeds);

  const Surface& surface() const { return surface_; }
  const Material& medium() const { return surface_.medium().value(); }
  const std::vector<Mirror>& mirrors() const { return mirrors_; }

  /// Warns of any object, wall or source outside it, since the far field takes no account of those.
  void point_out_strays(const std::string& monitor, Log& log) const;

  /// How many times it is there, with its images.
  int copies() const { return 1 << mirrors_.size(); }

  double wave_number(double hertz) const { return medium().wave_number(hertz); }

  /// The power per solid angle of a far field.
  double intensity(const SurfaceSpectra::ComplexVector& field) const {
    return (std::norm(field.x) + std::norm(field.y) + std::norm(field.z)) /
           (2 * si::z0 * medium().impedance());
  }

  /// By the optical theorem, from the field that is scattered forward; in m².
  double extinction(const PlaneWave& wave, const SurfaceSpectra::ComplexVector& forward, double hertz) const;

  /// Below this cross-section, in m², there is only the noise of the incident wave.
  double faint_area() const { return 1e-6 * copies() * surface_.sheet().area(); }

 private:
  Surface surface_;
  std::vector<Mirror> mirrors_;
  std::optional<std::string> stray_;
};

}  // namespace curlew

#pragma once

#include <vector>

#include "core/constants.hpp"
#include "maxwell/feeds.hpp"
#include "maxwell/surface_spectra.hpp"

#include "config/schema.hpp"

namespace curlew {

/// A closed Huygens surface for the near-to-far-field transform. It lies in one transparent medium, and
/// outside any total-field region.
class RadiatingSurface {
 public:
  static Key key() {
    return {"surface", "name or number", "A closed surface around the objects, outside any total field."};
  }

  /// All ranks must call it. Throws an InputError for any other surface.
  RadiatingSurface(const GroupName& name, const Discretisation& space, const Feeds& feeds);

  const Surface& surface() const { return surface_; }
  const Material& medium() const { return surface_.medium().value(); }
  const std::vector<Mirror>& mirrors() const { return mirrors_; }

  /// Warns of any object, wall or source outside it, since the far field takes no account of those.
  void point_out_strays(const std::string& monitor, Log& log) const;

  /// The number of copies of the surface, counting its mirror images.
  int copies() const { return 1 << mirrors_.size(); }

  double wave_number(double hertz) const { return medium().wave_number(hertz); }

  /// The power per solid angle of a far field.
  double intensity(const SurfaceSpectra::ComplexVector& field) const {
    return (std::norm(field.x) + std::norm(field.y) + std::norm(field.z)) /
           (2 * si::z0 * medium().impedance());
  }

  /// The extinction cross-section in m², by the optical theorem from the forward-scattered field.
  double extinction(const PlaneWave& wave, const SurfaceSpectra::ComplexVector& forward, double hertz) const;

  /// Below this cross-section, in m², there is only the noise of the incident wave.
  double faint_area() const { return 1e-6 * copies() * surface_.sheet().area(); }

 private:
  Surface surface_;
  std::vector<Mirror> mirrors_;
  std::optional<std::string> stray_;
};

}  // namespace curlew

#pragma once

#include <vector>

#include "config/schema.hpp"
#include "core/constants.hpp"
#include "dg/dft/surface_spectra.hpp"
#include "em/sources/excitations.hpp"

namespace curlew::monitors {

/// A closed Huygens surface for the near-to-far-field transform. It lies in one transparent medium or in a
/// plane wave's layers, and outside any total-field region.
class RadiatingSurface {
 public:
  static config::Key key() {
    return {"surface", "name or number", "A closed surface around the objects, outside any total field."};
  }

  /// All ranks must call it. Throws an InputError for any other surface.
  RadiatingSurface(const GroupName& name, const dg::Discretisation& space,
                   const em::Excitations& excitations);

  const dg::Surface& surface() const { return surface_; }
  /// In a layered background, it is that from which the wave comes.
  const dg::Material& medium() const { return medium_; }
  /// Null unless it crosses those of a plane wave's background.
  const dg::LayerStack* layers() const { return layers_; }
  const std::vector<dg::Mirror>& mirrors() const { return mirrors_; }

  /// Warns of any object, wall or source outside it, since the far field takes no account of those.
  void point_out_strays(const std::string& monitor, Log& log) const;
  bool has_strays() const { return stray_.has_value(); }

  /// The number of copies of the surface, counting its mirror images.
  int copies() const { return 1 << mirrors_.size(); }

  double wave_number(double hertz) const { return medium().wave_number(hertz); }

  /// The power per solid angle of a far field.
  double intensity(const dg::SurfaceSpectra::ComplexVector& field) const {
    return (std::norm(field.x) + std::norm(field.y) + std::norm(field.z)) /
           (2 * si::z0 * medium().impedance());
  }

  /// The extinction cross-section in m², by the optical theorem from the forward-scattered field.
  double extinction(const em::PlaneWave& wave, const dg::SurfaceSpectra::ComplexVector& forward,
                    double hertz) const;

  /// At each frequency, the incident power that the mesh would have to lose to send an echo of this radar
  /// cross-section; see `Sensitivity`.
  std::vector<double> powers_of_echo(double area, const em::Excitations& excitations,
                                     const std::vector<double>& hertz) const;

  /// Below this cross-section, in m², there is only the noise of the incident wave.
  double faint_area() const { return 1e-6 * copies() * surface_.sheet().area(); }

 private:
  dg::Surface surface_;
  const dg::LayerStack* layers_;
  dg::Material medium_;
  std::vector<dg::Mirror> mirrors_;  // but for the layers' ground
  std::optional<std::string> stray_;
};

}  // namespace curlew::monitors

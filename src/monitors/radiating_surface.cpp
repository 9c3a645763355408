#include "monitors/radiating_surface.hpp"

#include <algorithm>

namespace curlew {
namespace {

bool encloses(const Sheet& sheet, const std::vector<Mirror>& mirrors, const Point& point) {
  std::vector<Point> images{point};
  for (const Mirror& mirror : mirrors) {
    for (const Point& image : std::vector(images)) images.push_back(mirror.reflected_point(image));
  }
  double winding = 0;
  for (const Point& image : images) winding += sheet.winding_about(image);
  return winding > 0.5;
}

/// Points just inside the wave's surface tell which side it is on, even where the two share faces.
bool holds_total_field(const Sheet& sheet, const std::vector<Mirror>& mirrors, const Sheet& lit) {
  constexpr std::size_t most_tried = 200;
  const std::vector<Triangle>& triangles = lit.triangles();
  for (std::size_t i = 0; i < triangles.size(); i += 1 + triangles.size() / most_tried) {
    const Point inside =
        triangles[i].centre() - 1e-3 * std::sqrt(triangles[i].area()) * triangles[i].normal();
    if (!encloses(sheet, mirrors, inside)) return false;
  }
  return true;
}

}  // namespace

RadiatingSurface::RadiatingSurface(const GroupName& name, const Discretisation& space, const Feeds& feeds)
    : surface_(name, space) {
  space.ranks.together([&] {
    surface_.require_closed_in_one_medium("give a far field");
    mirrors_ = surface_.mirrors();
    if (!feeds.illumination ||
        holds_total_field(surface_.sheet(), mirrors_, feeds.illumination->surface().sheet())) {
      return;
    }
    throw InputError(name.origin,
                     "this surface is not all in the scattered field. Name the plane wave's own surface, or "
                     "one around it.");
  });
}

double RadiatingSurface::extinction(const PlaneWave& wave, const SurfaceSpectra::ComplexVector& forward,
                                    double hertz) const {
  const auto along = [&](const Point& axis) {
    return axis.x * forward.x + axis.y * forward.y + axis.z * forward.z;
  };
  const std::complex<double> copolar =
      (along(wave.polarization) +
       std::complex(0.0, wave.ellipticity) * along(cross(wave.direction, wave.polarization))) /
      std::hypot(1.0, wave.ellipticity);
  return -2 * two_pi / wave_number(hertz) * copolar.imag() / wave.amplitude;
}

}  // namespace curlew

#include "simulation/model/timescales.hpp"

#include <algorithm>

#include "core/constants.hpp"
#include "simulation/case_requirements.hpp"

namespace curlew::simulation {
namespace {

/// A wave's transit time along the mesh's diagonal, passing through the whole of each slow medium.
double crossing_time(const dg::Discretisation& space, double hertz) {
  const Bounds& whole = space.part.outline.bounds;
  double slowest = 1;
  double path = norm(whole.max - whole.min);
  for (int number = 0; number < std::ssize(space.media.materials()); ++number) {
    Bounds own;
    for (const int element : space.elements_of_material(number)) {
      for (const Point& corner : space.part.elements[element].corners) own.include(corner);
    }
    Bounds all;
    for (const Bounds& part : space.ranks.all_gather(own)) {
      if (part.min.x > part.max.x) continue;
      all.include(part.min);
      all.include(part.max);
    }
    if (all.min.x > all.max.x) continue;
    // A wave that a medium damps does not cross it, so only the real part of the permittivity counts.
    const dg::Material& material = space.media.materials()[number].material;
    const double permittivity =
        material.permittivity.most() + std::max(0.0, material.susceptibility(hertz).real());
    const double index = std::max(1.0, std::sqrt(permittivity * material.permeability.most()));
    slowest = std::max(slowest, index);
    path += (index - 1) * norm(all.max - all.min);
  }
  return std::min(path, slowest * norm(whole.max - whole.min)) / si::c0;
}

}  // namespace

monitors::Timescales find_timescales(const CaseSettings& settings, const dg::Discretisation& space,
                                     double end_time, double step) {
  const std::optional<Band> band = band_of(settings);
  monitors::Timescales times{0, crossing_time(space, band ? band->centre() : 1 / space.scales.seconds()),
                             false};
  space.ranks.together([&] {
    for (const em::SourceSettings& source : settings.em.sources) {
      times.is_steady = times.is_steady || source.waveform.is_steady();
      times.drive_end = std::max(times.drive_end, source.waveform.settled_from(end_time, step));
    }
  });
  return times;
}

}  // namespace curlew::simulation

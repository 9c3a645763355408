#pragma once

#include "maxwell/discretisation.hpp"
#include "simulation/case.hpp"

namespace curlew {

/// How finely the mesh samples the waves of a band: the order, times the wavelength in an element's medium,
/// over that element's longest edge.
struct Resolution {
  struct Worst {
    double points_per_wavelength;
    double frequency;
    ElementTag element;
    Point position;
  };

  Band band;
  Worst at_lowest, at_highest, in_band;
};

/// Over all frequencies that the case's sources and monitors name, if any do. All ranks must call it.
std::optional<Resolution> find_resolution(const CaseSettings& settings, const Discretisation& space);

}  // namespace curlew

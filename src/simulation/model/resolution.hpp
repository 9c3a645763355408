#pragma once

#include "dg/space/discretisation.hpp"
#include "simulation/case.hpp"

namespace curlew::simulation {

/// The mesh's points per wavelength over a band: order × wavelength in the medium / longest edge.
struct Resolution {
  struct Worst {
    double points_per_wavelength;
    double frequency;
    mesh::ElementTag element;
    Point position;
  };

  Band band;
  Worst at_lowest, at_highest, in_band;
};

/// Over all frequencies that the case's sources and monitors name, if any do. All ranks must call it.
std::optional<Resolution> find_resolution(const CaseSettings& settings, const dg::Discretisation& space);

}  // namespace curlew::simulation

#pragma once

#include "config/requirements.hpp"
#include "dg/access/initial_case.hpp"
#include "dg/space/boundary.hpp"
#include "dg/space/material.hpp"
#include "dg/space/media.hpp"
#include "em/materials/material_fits.hpp"
#include "em/ports/port_settings.hpp"
#include "em/sources/source.hpp"

namespace curlew::em {

/// The electromagnetic part of a case: media, boundaries, ports, initial fields and sources.
struct EmSettings {
  std::vector<dg::MaterialSettings> materials;
  MaterialFits material_fits;
  std::vector<dg::BoundarySettings> boundaries;
  std::vector<PortSettings> ports;
  dg::InitialFields initial;
  std::vector<SourceSettings> sources;

  std::vector<dg::PortSurfaces> port_surfaces() const;
  bool has_incident_wave() const;
  bool has_formula_source() const;
  /// Whether there are sources, and all are pulses.
  bool is_pulsed() const;
  /// The requirements of the boundaries, ports and sources.
  std::vector<config::Requirements> requirements() const;
};

}  // namespace curlew::em

#pragma once

#include "config/requirements.hpp"
#include "maxwell/boundary.hpp"
#include "maxwell/initial_case.hpp"
#include "maxwell/material.hpp"
#include "maxwell/material_fits.hpp"
#include "maxwell/media.hpp"
#include "maxwell/port_settings.hpp"
#include "maxwell/source.hpp"

namespace curlew {

/// The electromagnetic part of a case: media, boundaries, ports, initial fields and sources.
struct EmSettings {
  std::vector<MaterialSettings> materials;
  MaterialFits material_fits;
  std::vector<BoundarySettings> boundaries;
  std::vector<PortSettings> ports;
  InitialFields initial;
  std::vector<SourceSettings> sources;

  std::vector<PortSurfaces> port_surfaces() const;
  bool has_incident_wave() const;
  bool has_formula_source() const;
  /// Whether there are sources, and all are pulses.
  bool is_pulsed() const;
  /// The requirements of the boundaries, ports and sources.
  std::vector<Requirements> requirements() const;
};

}  // namespace curlew

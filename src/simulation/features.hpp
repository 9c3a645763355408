#pragma once

#include "em/boundaries/boundary_case.hpp"
#include "em/materials/material_case.hpp"
#include "em/sources/port_case.hpp"
#include "em/sources/source_case.hpp"
#include "monitors/monitor_case.hpp"
#include "particles/particle_case.hpp"

namespace curlew::simulation {

/// Every type that a table of a case may have.
struct Features {
  std::vector<em::PoleType> poles;
  std::vector<em::BoundaryType> boundaries;
  std::vector<em::PortType> ports;
  std::vector<em::SourceType> sources;
  std::vector<monitors::MonitorType> monitors;
  std::vector<particles::ParticleSourceType> particle_sources;
};

const Features& features();
/// Every key of a case, from the features' own descriptions.
const config::Schema& case_schema();

}  // namespace curlew::simulation

#pragma once

#include "maxwell/boundary_case.hpp"
#include "maxwell/material_case.hpp"
#include "maxwell/port_case.hpp"
#include "maxwell/source_case.hpp"
#include "monitors/monitor_case.hpp"

namespace curlew {

/// Every type that a table of a case may have.
struct Features {
  std::vector<PoleType> poles;
  std::vector<BoundaryType> boundaries;
  std::vector<PortType> ports;
  std::vector<SourceType> sources;
  std::vector<MonitorType> monitors;
};

const Features& features();
/// Every key of a case, from the features' own descriptions.
const Schema& case_schema();

}  // namespace curlew

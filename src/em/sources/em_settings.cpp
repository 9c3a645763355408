#include "em/sources/em_settings.hpp"

namespace curlew::em {

std::vector<dg::PortSurfaces> EmSettings::port_surfaces() const {
  std::vector<dg::PortSurfaces> all(ports.size());
  std::transform(ports.begin(), ports.end(), all.begin(),
                 [](const PortSettings& port) { return port.surfaces; });
  return all;
}

bool EmSettings::has_incident_wave() const {
  return std::any_of(sources.begin(), sources.end(),
                     [](const SourceSettings& each) { return each.is_incident_wave; });
}

bool EmSettings::has_formula_source() const {
  return std::any_of(sources.begin(), sources.end(),
                     [](const SourceSettings& each) { return each.waveform.as<Formula>() != nullptr; });
}

bool EmSettings::is_pulsed() const {
  return !sources.empty() && std::all_of(sources.begin(), sources.end(), [](const SourceSettings& each) {
    return each.waveform.as<signal::Pulse>() != nullptr;
  });
}

std::vector<config::Requirements> EmSettings::requirements() const {
  std::vector<config::Requirements> all;
  for (const dg::BoundarySettings& boundary : boundaries) all.push_back({.surfaces = boundary.surfaces});
  for (const SourceSettings& source : sources)
    all.emplace_back(source.requirements).band = source.waveform.band();
  for (const PortSettings& port : ports) {
    all.push_back({.surfaces = port.surfaces, .partition = config::Requirements::Partition::on_one_rank});
  }
  return all;
}

}  // namespace curlew::em

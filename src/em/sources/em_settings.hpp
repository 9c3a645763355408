#pragma once

#include <algorithm>

#include "config/requirements.hpp"
#include "dg/access/initial_case.hpp"
#include "dg/space/media.hpp"
#include "em/beam/bunch_settings.hpp"
#include "em/materials/material_fits.hpp"
#include "em/ports/port_settings.hpp"
#include "em/sources/source.hpp"
#include "em/sources/turns.hpp"
#include "em/statics/electrode_settings.hpp"

namespace curlew::em {

/// The electromagnetic part of a case: media, boundaries, ports, initial fields and sources.
struct EmSettings : PortCase {
  std::vector<dg::MaterialSettings> materials;
  MaterialFits material_fits;
  std::vector<dg::BoundarySettings> boundaries;
  std::vector<ElectrodeSettings> electrodes;
  dg::InitialFields initial;
  std::vector<SourceSettings> sources;
  TurnSettings turns;
  std::optional<BunchSettings> bunch;  ///< which takes the place of sources

  /// The settings of a run that has this turn's source alone.
  EmSettings in_turn(const Turn& turn) const {
    EmSettings own = *this;
    own.sources = {turn.source};
    own.sources.front().waveform = sources.front().waveform;
    return own;
  }

  std::vector<dg::PortSurfaces> port_surfaces() const {
    std::vector<dg::PortSurfaces> all;
    std::ranges::transform(ports_and_parts(), std::back_inserter(all), &PortSettings::surfaces);
    return all;
  }
  bool has_bloch_phase() const {
    return std::ranges::any_of(boundaries,
                               [](const dg::BoundarySettings& each) { return each.boundary.phase != 0; });
  }
  bool has_incident_wave() const { return std::ranges::any_of(sources, &SourceSettings::is_incident_wave); }
  bool has_formula_source() const {
    return std::ranges::any_of(
        sources, [](const SourceSettings& each) { return each.waveform.as<Formula>() != nullptr; });
  }
  /// Whether there are sources, and all are pulses.
  bool is_pulsed() const {
    return !sources.empty() && std::ranges::all_of(sources, [](const SourceSettings& each) {
      return each.waveform.as<signal::Pulse>() != nullptr;
    });
  }
  /// The upper limit of the spectrum that these excite, if it is known.
  std::optional<double> highest_frequency() const {
    if (!starts_at_zero(initial) || !is_pulsed()) return std::nullopt;
    double highest = 0;
    for (const SourceSettings& source : sources) {
      highest = std::max(highest, source.waveform.as<signal::Pulse>()->highest_frequency());
    }
    return highest;
  }

  /// The requirements of the boundaries, ports and sources.
  std::vector<config::Requirements> requirements() const {
    std::vector<config::Requirements> all;
    all.reserve(boundaries.size() + sources.size() + ports.size());
    for (const dg::BoundarySettings& boundary : boundaries) all.push_back({.surfaces = boundary.surfaces});
    if (!electrodes.empty()) {
      all.push_back({.name = electrodes_name,
                     .results = {{std::string(electrodes_name) + ".csv"}},
                     .is_comparable = true});
    }
    for (const SourceSettings& source : sources) {
      all.emplace_back(source.requirements).band = source.waveform.band();
    }
    for (const PortSettings& port : ports_and_parts()) {
      all.push_back({.surfaces = port.surfaces, .partition = config::Requirements::Partition::on_one_rank});
    }
    return all;
  }
};

}  // namespace curlew::em

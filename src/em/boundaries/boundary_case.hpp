// The [[boundary]] tables of a case.
#pragma once

#include <variant>

#include "config/feature_type.hpp"
#include "dg/space/boundary.hpp"
#include "em/ports/port_settings.hpp"
#include "em/statics/electrode_settings.hpp"

namespace curlew::em {

/// A wall, or else a lumped part for each surface.
using BoundaryType = config::FeatureType<std::variant<dg::Boundary, std::vector<PortSettings>>>;

/// All types also take the `more` keys, which other features read.
std::vector<config::Section> boundary_sections(const std::vector<BoundaryType>& types,
                                               const std::vector<config::Key>& more);
/// Adds a wall, which may be an electrode too, or else lumped parts.
void read_boundary(const config::Value& value, const std::vector<BoundaryType>& types,
                   std::vector<dg::BoundarySettings>& walls, std::vector<PortSettings>& lumped_parts,
                   std::vector<ElectrodeSettings>& electrodes);

}  // namespace curlew::em

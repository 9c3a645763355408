// The [[boundary]] tables of a case.
#pragma once

#include <variant>

#include "config/feature_type.hpp"
#include "dg/space/boundary.hpp"
#include "em/ports/port_settings.hpp"

namespace curlew::em {

/// A wall, or else a lumped part for each surface.
using BoundaryType = config::FeatureType<std::variant<dg::Boundary, std::vector<PortSettings>>>;

std::vector<config::Section> boundary_sections(const std::vector<BoundaryType>& types);
/// Adds to one of the two lists.
void read_boundary(const config::Value& value, const std::vector<BoundaryType>& types,
                   std::vector<dg::BoundarySettings>& walls, std::vector<PortSettings>& lumped_parts);

}  // namespace curlew::em

// The [[boundary]] tables of a case.
#pragma once

#include "config/feature_type.hpp"
#include "dg/space/boundary.hpp"

namespace curlew::em {

using BoundaryType = config::FeatureType<dg::Boundary>;

std::vector<config::Section> boundary_sections(const std::vector<BoundaryType>& types);
dg::BoundarySettings read_boundary(const config::Value& value, const std::vector<BoundaryType>& types);

}  // namespace curlew::em

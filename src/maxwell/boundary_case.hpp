// The [[boundary]] tables of a case.
#pragma once

#include "config/feature_type.hpp"
#include "maxwell/boundary.hpp"

namespace curlew {

using BoundaryType = FeatureType<Boundary>;

std::vector<Section> boundary_sections(const std::vector<BoundaryType>& types);
BoundarySettings read_boundary(const Value& value, const std::vector<BoundaryType>& types);

}  // namespace curlew

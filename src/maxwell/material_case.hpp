// The [[material]] tables of a case.
#pragma once

#include "config/feature_type.hpp"
#include "maxwell/fitted_medium.hpp"

namespace curlew {

using PoleType = FeatureType<Pole>;

std::vector<Section> material_sections(const std::vector<PoleType>& poles);
MaterialSettings read_material(const Value& value, const std::vector<PoleType>& pole_types);
/// Returns nothing unless the material has a table or a loss tangent.
std::optional<FittedMedium> read_fitted_medium(const Value& value, const std::optional<Band>& band,
                                               const Material& given);

/// Reads a scalar relative permittivity or permeability.
double read_relative_scalar(const Value& value);

}  // namespace curlew

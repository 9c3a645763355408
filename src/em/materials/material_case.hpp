// The [[material]] tables of a case.
#pragma once

#include "config/feature_type.hpp"
#include "em/materials/fitted_medium.hpp"

namespace curlew::em {

using PoleType = config::FeatureType<signal::Pole>;

std::vector<config::Section> material_sections(const std::vector<PoleType>& poles);
dg::MaterialSettings read_material(const config::Value& value, const std::vector<PoleType>& pole_types);
/// Returns nothing unless the material has a table or a loss tangent.
std::optional<FittedMedium> read_fitted_medium(const config::Value& value, const std::optional<Band>& band,
                                               const dg::Material& given);

/// Reads a scalar relative permittivity or permeability.
double read_relative_scalar(const config::Value& value);

}  // namespace curlew::em

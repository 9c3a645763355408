// The shapes that a case may give to a solid or a sheet.
#pragma once

#include "mesh/shapes/lengths.hpp"
#include "mesh/shapes/model_settings.hpp"

namespace curlew::mesh::model {

/// The keys of which a solid or a sheet has one, and those that go with a file.
std::vector<config::Key> shape_keys(bool of_a_solid);
/// The tables that those keys hold.
std::vector<config::Section> shape_sections();

/// `name` is the part's, for messages.
Shape read_shape(const config::Table& part, bool is_solid, const std::string& name, const Lengths& lengths);

}  // namespace curlew::mesh::model

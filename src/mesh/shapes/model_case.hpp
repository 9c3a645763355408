// The [model] table of a case.
#pragma once

#include "config/table.hpp"
#include "mesh/shapes/model_settings.hpp"

namespace curlew::mesh::model {

std::vector<config::Section> model_sections();
/// It reads no file.
ModelSettings read_model(const config::Table& table);

}  // namespace curlew::mesh::model

// Joins a [model] to the rest of its case.
#pragma once

#include "config/document.hpp"
#include "mesh/model/purpose.hpp"
#include "simulation/case.hpp"

namespace curlew::simulation {

/// Gives the Huygens surface of an open model to each source and monitor that takes a surface and names none.
void imply_surfaces(config::Document& document);

/// Adds the materials of an open model's background and PML. Returns, for each material of the case, the
/// number of the [[material]] that it is or copies, if any.
std::vector<std::optional<int>> add_open_space(const mesh::model::ModelSettings& model,
                                               std::vector<dg::MaterialSettings>& materials);

/// Makes the case's mesh the model's first one, which is made when it is needed. Call it once all else is
/// read.
void mesh_from_model(CaseSettings& settings);

/// What the case asks of its model.
mesh::model::Purpose purpose_of(const CaseSettings& settings);

}  // namespace curlew::simulation

// Finds what is wrong with a model, and tells it by part and place.
#pragma once

#include "mesh/model/shape_script.hpp"

namespace curlew::mesh::model {

/// Throws an InputError if a face or a gap is so thin against `scale` that it would cripple the time step.
/// Closing it could join two conductors, so that is left to the user.
void refuse_slivers(const EntityMesh& mesh, double scale, const std::vector<Piece>& pieces,
                    const Origin& model);

/// Throws an InputError for a Gmsh error, at the surface or curve that it cites if there is one.
[[noreturn]] void refuse_unmeshable(const std::string& error, const EntityMesh& mesh,
                                    const std::vector<Piece>& pieces, const Origin& model);

}  // namespace curlew::mesh::model

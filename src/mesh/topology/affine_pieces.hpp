#pragma once

#include "mesh/topology/mesh.hpp"

namespace curlew::mesh {

/// The elements in the given order, each split into `cuts`³ affine tetrahedra that follow its curved shape.
Mesh affine_pieces(const Mesh& mesh, const std::vector<GlobalElement>& order, int cuts);

}  // namespace curlew::mesh

#pragma once

#include "mesh/topology/mesh.hpp"

namespace curlew::mesh {

/// Makes each outer face of one surface the neighbour of its copy on the other, and returns the shift from
/// the first to the second, in metres. Throws an InputError unless one is a shifted copy of the other.
Point join_periodic(Mesh& mesh, const GroupName& first, const GroupName& second);

}  // namespace curlew::mesh

#pragma once

#include <string>
#include <vector>

#include "mesh/topology/mesh.hpp"

namespace curlew::mesh {

/// Finds volumes that touch or overlap but were meshed apart, whether or not their nodes coincide.
std::vector<UnjoinedFace> find_unjoined_faces(const Mesh& mesh);

/// Says how many there are, where the first is, and how to join the volumes.
std::string describe_unjoined(const std::vector<UnjoinedFace>& faces, const Mesh& mesh);

}  // namespace curlew::mesh

#pragma once

#include <array>
#include <span>

#include "mesh/topology/mesh.hpp"

namespace curlew::mesh {

/// Three vertices, in ascending order.
using FaceVertices = std::array<std::int32_t, 3>;

struct SurfaceTriangle {
  FaceVertices vertices;
  GroupSet surfaces;
};

/// Merges tetrahedra that have the same vertices: MSH 2 lists an element once for each of its groups.
void merge_repeated_elements(Mesh& mesh);

/// Finds each element's neighbours, marks the faces that lie on surfaces, and counts them in the outline.
/// Throws an InputError if elements overlap.
void connect(Mesh& mesh, std::span<const SurfaceTriangle> triangles);

}  // namespace curlew::mesh

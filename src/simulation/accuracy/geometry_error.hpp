#pragma once

#include <functional>

#include "mesh/topology/mesh.hpp"

namespace curlew::simulation {

/// The volume between an element's faces and the true surface, as a share of its own.
struct Displacement {
  std::int32_t element;
  float share;
};

/// Estimates them on walls, sheets and the borders between regions. A curved face errs by the first term that
/// its polynomial lacks. With `has_facets`, flat faces that turn only slightly are taken to stand for a
/// smooth surface.
std::vector<Displacement> find_displacements(
    const mesh::Mesh& mesh, bool has_facets,
    const std::function<bool(const mesh::Tetrahedron&, int face)>& matters);

}  // namespace curlew::simulation

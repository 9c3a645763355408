// Checked definition and look-up of nodes, for all the mesh readers.
#pragma once

#include <fmt/format.h>

#include "mesh/read/scanner.hpp"
#include "mesh/topology/mesh_builder.hpp"

namespace curlew::mesh {

inline void define_node(MeshBuilder& builder, const Scanner& scanner, NodeTag tag, const Point& position) {
  if (!std::isfinite(dot(position, position))) {
    scanner.fail(fmt::format("node {} has a coordinate that is not finite. Export the mesh again.", tag));
  }
  if (!builder.add_node(tag, position)) {
    scanner.fail(
        fmt::format("node {} is defined twice. Renumber the nodes, and export the mesh again.", tag));
  }
}

inline std::int32_t cited_vertex(const MeshBuilder& builder, const Scanner& scanner, ElementTag element,
                                 NodeTag tag) {
  const auto vertex = builder.find_node(tag);
  if (!vertex) {
    scanner.fail(
        fmt::format("element {} cites node {}, which the file does not define. Export the mesh again.",
                    element.value(), tag));
  }
  return *vertex;
}

}  // namespace curlew::mesh

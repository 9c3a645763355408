// The sources of a mesh, which feed a MeshBuilder, and the checks that they share.
#pragma once

#include <filesystem>
#include <optional>

#include "mesh/read/mesh_settings.hpp"
#include "mesh/read/scanner.hpp"
#include "mesh/topology/mesh_builder.hpp"

namespace curlew::mesh {

/// Cuts each cell into six tetrahedra around its diagonal. The region is "box" (1), and the surfaces are
/// "xmin" (1), "xmax" (2), and so on to "zmax" (6).
void add_box(const Box& box, MeshBuilder& builder);

/// Reads MSH 2.2, 4.1 or 4.2, as text or binary. Physical volumes become regions, and physical surfaces
/// surfaces.
void read_gmsh(std::string_view content, MeshBuilder& builder, Log& log);

/// Reads a Gambit neutral file. Element groups become regions. Boundary condition sets become surfaces,
/// numbered from 1 in the file's order.
void read_gambit(std::string_view content, MeshBuilder& builder, Log& log);

/// Reads a VTK unstructured grid. One array of cell data numbers the regions of its tetrahedra and the
/// surfaces of its triangles. Elements are numbered from 0, as ParaView shows them.
void read_vtu(std::string_view content, MeshBuilder& builder, Log& log);

/// Reads a Netgen neutral file. Subdomains become regions, and boundary conditions become surfaces.
void read_netgen(std::string_view content, MeshBuilder& builder, Log& log);
/// That format has no signature, but starts with a count, that many points, and another count.
bool starts_like_netgen(std::string_view head);

/// If a file that starts with `head` is in a known but unsupported mesh or CAD format, names that format and
/// says how to convert it.
std::optional<std::string> advice_on_foreign_format(const std::filesystem::path& file, std::string_view head);

inline void define_node(MeshBuilder& builder, const Scanner& scanner, NodeTag tag, const Point& position) {
  if (!std::isfinite(dot(position, position))) {
    scanner.fail("node {} has a coordinate that is not finite. Export the mesh again.", tag);
  }
  if (!builder.add_node(tag, position)) {
    scanner.fail("node {} is defined twice. Renumber the nodes, and export the mesh again.", tag);
  }
}

inline std::int32_t cited_vertex(const MeshBuilder& builder, const Scanner& scanner, ElementTag element,
                                 NodeTag tag) {
  const auto vertex = builder.find_node(tag);
  if (!vertex) {
    scanner.fail("element {} cites node {}, which the file does not define. Export the mesh again.",
                 element.value(), tag);
  }
  return *vertex;
}

}  // namespace curlew::mesh

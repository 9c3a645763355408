#pragma once

#include <string>

#include "core/log.hpp"
#include "mesh/read/mesh_settings.hpp"
#include "mesh/topology/mesh.hpp"

namespace curlew::mesh {

/// Builds the box, reads the file, or has Gmsh mesh it.
Mesh load_mesh(const MeshSettings& settings, Log& log);

/// Whether the file is a model or a mesh, in any format that curlew recognises, supported or not.
bool looks_like_a_mesh(const std::filesystem::path& file, const Origin& origin);

/// Parses a mesh file's content, and detects the format from that content.
Mesh parse_mesh(std::string content, const MeshFile& file, Log& log);

}  // namespace curlew::mesh

#pragma once

#include <string_view>

#include "core/log.hpp"
#include "mesh/mesh.hpp"
#include "mesh/mesh_settings.hpp"

namespace curlew {

/// Builds the box, reads the file, or has Gmsh mesh it.
Mesh load_mesh(const MeshSettings& settings, Log& log);

/// Whether it has the signature of a format of meshes.
bool looks_like_a_mesh(std::string_view content);

/// Reads a file's content, whose format is told by the content alone.
Mesh parse_mesh(std::string content, const MeshFile& file, Log& log);

}  // namespace curlew

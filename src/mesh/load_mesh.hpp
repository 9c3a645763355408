#pragma once

#include <string_view>

#include "core/log.hpp"
#include "mesh/mesh.hpp"
#include "mesh/mesh_settings.hpp"

namespace curlew {

/// Builds the box, reads the file, or has Gmsh mesh it.
Mesh load_mesh(const MeshSettings& settings, Log& log);

/// Reads a file's content, whose format is told by the content alone.
Mesh parse_mesh(std::string_view content, const MeshFile& file, Log& log);

}  // namespace curlew

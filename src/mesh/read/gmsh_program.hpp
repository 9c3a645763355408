#pragma once

#include <filesystem>
#include <vector>

#include "core/error.hpp"
#include "core/log.hpp"

namespace curlew::mesh {

/// Meshes a .geo model with the gmsh program, and returns the mesh's path. The mesh stays in the user's cache
/// folder until one of its GmshSources changes, or Gmsh's version does.
std::filesystem::path mesh_with_gmsh(const std::filesystem::path& model, const Origin& origin, Log& log);

/// The model and the files that it reads. If a script computes their names, Gmsh is run to find them.
std::vector<std::filesystem::path> files_read_for(const std::filesystem::path& model, const Origin& origin);

}  // namespace curlew::mesh

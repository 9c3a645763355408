#pragma once

#include <filesystem>

#include "mesh/topology/mesh.hpp"

namespace curlew::app {

/// Writes the mesh's tetrahedra and the faces of its surfaces as a .vtu file, with their groups' numbers in
/// the cell arrays `region` and `surface`. Throws an InputError rather than replace a file that it has not
/// written.
void write_tagged_mesh(const mesh::Mesh& mesh, const std::filesystem::path& path);

}  // namespace curlew::app

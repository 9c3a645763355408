#pragma once

#include <filesystem>

#include "core/error.hpp"
#include "core/log.hpp"

namespace curlew {

/// The mesh file of a .geo model. The gmsh program makes it once; it is kept in the user's cache folder,
/// and made again when the model or a file that it names changes.
std::filesystem::path mesh_with_gmsh(const std::filesystem::path& model, const Origin& origin, Log& log);

}  // namespace curlew

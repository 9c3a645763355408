#pragma once

#include <filesystem>
#include <vector>

#include "core/error.hpp"

namespace curlew::mesh {

/// Goes by the extension .geo, since a script has no signature.
bool is_gmsh_model(const std::filesystem::path& file);

/// The files that the mesh of a .geo model depends on, found by scanning text: the model, the files that it
/// names (recursively), and Gmsh's option files.
struct GmshSources {
  std::vector<std::filesystem::path> files;
  std::size_t digest = 0;  ///< of their names and contents
  /// False if a script computes the name of a file, or asks the environment or another program.
  bool are_complete = true;
  std::string scripts;  ///< the text of all that are scripts
};

GmshSources scan_gmsh_sources(const std::filesystem::path& model, const Origin& origin);

}  // namespace curlew::mesh

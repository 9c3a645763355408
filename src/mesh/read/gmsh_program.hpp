#pragma once

#include <optional>
#include <vector>

#include "core/log.hpp"
#include "mesh/read/mesh_settings.hpp"

namespace curlew::mesh {

/// Meshes a .geo model with the gmsh program, and returns the mesh's path. The mesh stays in the user's cache
/// folder until its parameters or one of its GmshSources change, or Gmsh's version does.
std::filesystem::path mesh_with_gmsh(const MeshFile& file, const Origin& origin, Log& log);

/// The model and the files that it reads. If a script computes their names, Gmsh is run to find them.
std::vector<std::filesystem::path> files_read_for(const std::filesystem::path& model, const Origin& origin);

/// Runs after a model, which may have meshed itself or chosen another format.
inline constexpr std::string_view meshing_script = R"(
If (Mesh.NbTetrahedra == 0)
  Mesh 3;
EndIf
Mesh.Format = 1;
Mesh.MshFileVersion = 4.1;
Mesh.Binary = 1;
)";

/// Lines that follow a model, and fail if it has overwritten a parameter. Throws an InputError for a
/// parameter that it does not mention.
std::string check_of_parameters(const MeshFile& model, const Origin& origin);

/// Scripts that curlew has written, which run in a folder of their own and without the user's options.
struct GmshJob {
  std::string model, closing;
  std::map<std::string, std::string> files;  ///< that they read, by name
  double seconds;                            ///< after which Gmsh is taken to hang
};

struct GmshRun {
  std::map<std::string, std::string> meshes;  ///< the .msh files that it has saved, even before an error
  std::string report;
  std::optional<std::string> error;
  bool has_timed_out = false;
};

GmshRun run_gmsh(const GmshJob& job, const Origin& origin);

}  // namespace curlew::mesh

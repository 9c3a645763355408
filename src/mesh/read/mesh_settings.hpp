#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>

#include "core/bounds.hpp"
#include "core/error.hpp"

namespace curlew::mesh {

struct MeshFile {
  std::filesystem::path path;
  double length_unit = 1;  ///< of its coordinates, in metres
  /// For a .geo model that Gmsh has already meshed, the content of the mesh file. Otherwise null.
  std::shared_ptr<const std::string> meshed;
  std::map<std::string, double, std::less<>> parameters;  ///< that a .geo model is given
};

struct Box {
  static constexpr int tetrahedra_per_cell = 6;

  Bounds bounds;  ///< in metres
  std::array<int, 3> cells;
};

struct Mesh;
/// Supplies a mesh from memory. Only the root rank calls it.
using MeshSupplier = std::function<Mesh()>;

struct MeshSettings {
  std::variant<MeshFile, Box, MeshSupplier> source;
  Origin origin;
};

}  // namespace curlew::mesh

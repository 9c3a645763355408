#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <variant>

#include "core/bounds.hpp"
#include "core/error.hpp"

namespace curlew {

struct MeshFile {
  std::filesystem::path path;
  double length_unit = 1;  ///< of its coordinates, in metres
  /// For a .geo model that Gmsh has already meshed, the content of the mesh file. Otherwise null.
  std::shared_ptr<const std::string> meshed;
};

struct Box {
  static constexpr int tetrahedra_per_cell = 6;

  Bounds bounds;  ///< in metres
  std::array<int, 3> cells;
};

struct MeshSettings {
  std::variant<MeshFile, Box> source;
  Origin origin;
};

}  // namespace curlew

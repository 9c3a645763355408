#pragma once

#include <array>
#include <filesystem>
#include <variant>

#include "core/bounds.hpp"
#include "core/error.hpp"

namespace curlew {

struct MeshFile {
  std::filesystem::path path;
  double length_unit = 1;  ///< of its coordinates, in metres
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

// Values that are constant in each cell, for ParaView.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "core/vec3.hpp"

namespace curlew::io {

struct CellArray {
  std::string name;
  std::vector<double> values;
};

/// Writes a .vtr file. In the values, z varies fastest.
void write_grid_cells(const std::array<std::vector<double>, 3>& edges, const std::vector<CellArray>& arrays,
                      const std::filesystem::path& path);

/// Writes a .vtu file. A tetrahedron's corners may be in any order. The triangles' values follow theirs.
void write_mesh_cells(const std::vector<Point>& vertices,
                      const std::vector<std::array<std::int32_t, 4>>& tetrahedra,
                      const std::vector<CellArray>& arrays, const std::filesystem::path& path,
                      const std::vector<std::array<std::int32_t, 3>>& triangles = {});

}  // namespace curlew::io

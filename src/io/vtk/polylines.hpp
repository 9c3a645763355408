#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

namespace curlew::io {

struct Polylines {
  struct Array {
    std::string name;
    int components;
    std::vector<double> values;
  };

  std::vector<double> points;  ///< x, y and z of each
  std::vector<Array> point_arrays;
  /// Per line. With no sizes, each point is a vertex with its own id.
  std::vector<std::int64_t> sizes, ids;
  std::vector<std::array<std::int64_t, 3>> triangles;  ///< point indices, for a surface instead of lines
};

/// Writes a .vtp file, with the cell array "id".
void write_polylines(const Polylines& lines, const std::filesystem::path& path);

}  // namespace curlew::io

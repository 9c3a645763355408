#pragma once

#include <span>

#include "mesh/model/geo_script.hpp"
#include "mesh/topology/mesh.hpp"

namespace curlew::mesh::model {

/// How fast the elements may grow with the distance from small ones.
inline constexpr double size_slope = 0.8;

/// Wanted element sizes, on the vertices of a background mesh. Lengths are in metres.
struct SizeField {
  struct Cell {
    std::array<int, 4> vertices;
    double swell = 1;  ///< the factor by which it must grow to cover a curved face
  };

  std::vector<Point> vertices;
  std::vector<Cell> cells;
  std::vector<double> sizes;

  /// The sizes of a mesh's own elements, times a factor for each vertex.
  static SizeField of(const Mesh& mesh, std::span<const double> factors);

  /// Lowers the sizes until none grows faster than `size_slope`.
  void grade();
  /// Roughly how many tetrahedra it asks for.
  double element_count() const;
  /// A Gmsh view, in the unit of this script.
  std::string as_view(const GeoScript& script) const;
};

}  // namespace curlew::mesh::model

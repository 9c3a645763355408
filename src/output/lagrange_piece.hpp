#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "core/eh.hpp"
#include "element/shape.hpp"
#include "output/field_arrays.hpp"

namespace curlew {

/// The points of VTK's Lagrange tetrahedron of this order, in VTK's own order.
std::vector<Barycentric> lagrange_points(int order);

/// Where one rank's cells stand among all those of a file.
struct CellRun {
  std::int64_t first, count, in_file;
};

/// One rank's cells in a .vtu file. Several ranks of a node may write theirs into the same one, each in its
/// own time, since every byte's place is known. No point is shared, as the fields jump between cells.
class LagrangePiece {
 public:
  /// A cell's fields at its `lagrange_points`, for one of the arrays' suffixes.
  using CellFields = std::function<std::vector<EH<double>>(int cell, int suffix)>;

  /// Cells whose corners are in left-handed order are flipped, so that all volumes are positive.
  LagrangePiece(int order, const CellRun& cells, const std::function<Shape(int cell)>& shapes,
                FieldArrays arrays);

  /// No earlier file may have this name.
  void write(const std::filesystem::path& path, const CellFields& fields) const;

 private:
  CellRun cells_;
  FieldArrays arrays_;
  std::vector<int> mirror_images_;  // of a cell's points
  std::vector<Point> positions_;
  std::vector<bool> is_flipped_;
};

}  // namespace curlew

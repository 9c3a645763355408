#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "core/eh.hpp"
#include "core/immovable.hpp"
#include "element/shape.hpp"
#include "output/field_arrays.hpp"

namespace curlew {

/// The points of VTK's Lagrange tetrahedron of this order, in VTK's own order.
std::vector<Barycentric> lagrange_points(int order);

/// One rank's cells in a .vtu file. No point is shared, since the fields jump
/// between cells.
class LagrangePiece : Immovable {
 public:
  /// A cell's fields at its `lagrange_points`, for one of the arrays' suffixes.
  using CellFields = std::function<std::vector<EH<double>>(int cell, int suffix)>;

  /// Cells whose corners are in left-handed order are flipped, so that all volumes are positive.
  LagrangePiece(int order, int cells, const std::function<Shape(int cell)>& shapes, FieldArrays arrays);
  ~LagrangePiece();

  void write(const std::filesystem::path& path, const CellFields& fields);

 private:
  struct Grid;
  std::unique_ptr<Grid> grid_;
};

}  // namespace curlew

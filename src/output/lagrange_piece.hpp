#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/eh.hpp"
#include "core/immovable.hpp"
#include "core/tetrahedron.hpp"

namespace curlew {

/// The points of VTK's Lagrange tetrahedron of this order, in VTK's own order.
std::vector<Barycentric> lagrange_points(int order);

/// One rank's cells in a .vtu file, with point arrays E and H. No point is shared, since the fields jump
/// between cells.
class LagrangePiece : Immovable {
 public:
  /// Fills in a cell's fields at its `lagrange_points`.
  using CellFields = std::function<void(int cell, std::span<EH<double>> fields)>;

  /// Cells whose corners are in left-handed order are flipped, so that all volumes are positive.
  LagrangePiece(int order, int cells, const std::function<Corners(int cell)>& corners, bool in_double);
  ~LagrangePiece();

  void write(const std::filesystem::path& path, const CellFields& fields);

 private:
  struct Grid;
  std::unique_ptr<Grid> grid_;
};

}  // namespace curlew

#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/eh.hpp"
#include "core/mirror_plane.hpp"
#include "element/shape.hpp"

namespace curlew::io {

/// The points of VTK's Lagrange tetrahedron of this order, in VTK's own order.
std::vector<Barycentric> lagrange_points(int order);

/// The point arrays of a file of fields: an E and an H for each suffix.
struct FieldArrays {
  std::vector<std::string> suffixes;
  bool in_double;
  bool hold_one_joule = false;  ///< normalised to 1 J, counting the mirror images
  std::vector<MirrorPlane> mirrors;
};

/// One rank's range of cells, and the total in the file.
struct CellRun {
  std::int64_t first, count, in_file;
};

/// One rank's cells in a .vtu file. Several ranks of a node may write into one file independently, since all
/// offsets are known. Cells share no points, as DG fields are discontinuous.
class LagrangePiece {
 public:
  /// A cell's fields at its `lagrange_points`, for one of the arrays' suffixes.
  using CellFields = std::function<std::vector<EH<double>>(int cell, int suffix)>;

  /// Cells whose corners are in left-handed order are flipped, so that all volumes are positive.
  LagrangePiece(int order, const CellRun& cells, const std::function<element::Shape(int cell)>& shapes,
                FieldArrays arrays);

  /// The path must not hold a file from an earlier write, since it is not truncated.
  void write(const std::filesystem::path& path, const CellFields& fields) const;

 private:
  CellRun cells_;
  FieldArrays arrays_;
  std::vector<int> mirror_images_;  // of a cell's points
  std::vector<Point> positions_;
  std::vector<bool> is_flipped_;
};

}  // namespace curlew::io

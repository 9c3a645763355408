#include "monitors/frame_files.hpp"

namespace curlew {
namespace {

int cell_order(const Discretisation& space) {
  return std::max(space.scheme.order, space.part.outline.geometry_order);
}

}  // namespace

VtkSeries start_series(const std::filesystem::path& folder, const std::string& name,
                       const FieldArrays& arrays, const Discretisation& space) {
  std::vector<int> ranks_with_cells;
  const std::vector<int> sizes = space.ranks.all_gather(space.part.size());
  for (int rank = 0; rank < space.ranks.size(); ++rank) {
    if (sizes[rank] > 0) ranks_with_cells.push_back(rank);
  }
  VtkSeries series(folder, name, std::move(ranks_with_cells), arrays);
  space.ranks.on_root([&] { series.prepare(); });
  return series;
}

PieceWriter::PieceWriter(const Discretisation& space, const FieldArrays& arrays)
    : resampler_(space, lagrange_points(cell_order(space))),
      piece_(
          cell_order(space), space.part.size(),
          [&](int cell) { return space.part.shape(space.part.elements[cell]); }, arrays) {}

void PieceWriter::write(const std::filesystem::path& path, const Fields& fields) {
  piece_.write(path, [&](int cell, int suffix) {
    return resampler_(LocalElement{cell}, fields(LocalElement{cell}, suffix));
  });
}

}  // namespace curlew

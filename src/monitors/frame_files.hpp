// What the monitors that write whole fields share.
#pragma once

#include "maxwell/resampler.hpp"
#include "output/lagrange_piece.hpp"
#include "output/vtk_series.hpp"

namespace curlew {

/// Clears away an earlier run's frames, and starts the series. All ranks must call it.
VtkSeries start_series(const std::filesystem::path& folder, const std::string& name,
                       const FieldArrays& arrays, const Discretisation& space);

/// Writes this rank's .vtu files. The cells' order is the fields', or the geometry's where that is higher.
class PieceWriter {
 public:
  using Fields = std::function<ElementFields(LocalElement element, int suffix)>;

  PieceWriter(const Discretisation& space, const FieldArrays& arrays);

  void write(const std::filesystem::path& path, const Fields& fields);

 private:
  Resampler resampler_;
  LagrangePiece piece_;
};

}  // namespace curlew

#pragma once

#include "physics/bulk_terms.hpp"
#include "physics/lts_interface.hpp"

namespace curlew::kernels {

/// One stage of one time level, as a fused kernel takes it.
template <class T>
struct LevelWork {
  TileRange tiles;
  OperatorInput<T> input;
  LowStorageUpdate<T> update;
  WeightView<T> weights;
  BulkView<T> bulk;
  BlendByTile<T> blends[2];  ///< towards the finer and the coarser level

  /// The others are affine, isotropic and free of terms.
  TileRange general_tiles() const { return weights.tiles.spanning(bulk.tiles); }
};

}  // namespace curlew::kernels

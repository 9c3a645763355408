#pragma once

#include "device/buffer.hpp"
#include "maxwell/discretisation.hpp"
#include "maxwell/halo_slots.hpp"
#include "maxwell/term.hpp"
#include "maxwell/weight_data.hpp"
#include "physics/operator_view.hpp"

namespace curlew {

/// The tiles of one time level: those that need nothing from other ranks, and the rest.
struct LevelTiles {
  TileRange interior, rim;

  TileRange all() const { return {interior.begin, rim.end}; }
};

/// Owns the geometry, media and face links that an OperatorView points at. The levels' views differ only in
/// their weights.
template <class T>
class OperatorData {
 public:
  explicit OperatorData(const Discretisation& space);

  OperatorView<T> view(int level) const;
  LevelTiles tiles(int level) const;
  const HaloSlots& slots() const { return slots_; }

  /// The weights of all levels that have any, on the device.
  const Buffer<WeightView<T>>& weight_views() const { return weight_views_; }

  /// Links the faces to the halo slots from `first_slot` on.
  void link_ghosts(const std::vector<GhostFace>& faces, int first_slot);

 private:
  const Discretisation& space_;
  HaloSlots slots_;
  std::vector<WeightData<T>> weights_;
  Buffer<WeightView<T>> weight_views_;
  Buffer<T> numbers_;
  Buffer<FaceLink> links_;
  Buffer<std::uint8_t> face_nodes_;
};

}  // namespace curlew

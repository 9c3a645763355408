#pragma once

#include "device/buffer.hpp"
#include "maxwell/discretisation.hpp"
#include "maxwell/halo_slots.hpp"
#include "maxwell/term.hpp"
#include "maxwell/weight_data.hpp"
#include "physics/operator_view.hpp"

namespace curlew {

/// Owns what an OperatorView points at. The last tile is filled up with idle elements, whose fields stay 0.
template <class T>
class OperatorData {
 public:
  explicit OperatorData(const Discretisation& space);

  const OperatorView<T>& view() const { return view_; }

  const HaloSlots& slots() const { return slots_; }

  /// Points the faces at the slots from `first_slot` on.
  void link_ghosts(Device& device, const std::vector<GhostFace>& faces, int first_slot);

  TileRange all_tiles() const { return {0, tile_count_}; }
  /// Tiles that need nothing from other ranks, and the rest.
  TileRange interior_tiles() const { return {0, interior_tile_count_}; }
  TileRange rim_tiles() const { return {interior_tile_count_, tile_count_}; }

 private:
  int tile_count_;
  int interior_tile_count_;
  HaloSlots slots_;
  WeightData<T> weights_;
  Buffer<T> numbers_;
  Buffer<FaceLink> links_;
  Buffer<std::uint8_t> face_nodes_;
  OperatorView<T> view_;
};

}  // namespace curlew

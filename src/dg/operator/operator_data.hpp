#pragma once

#include "device/buffer.hpp"
#include "dg/halo/halo_exchange.hpp"
#include "dg/operator/term.hpp"
#include "dg/space/discretisation.hpp"
#include "physics/operator_view.hpp"

namespace curlew::dg {

/// The tiles of one time level: those that need nothing from other ranks, and the rest.
struct LevelTiles {
  kernels::TileRange interior, partition_boundary;

  kernels::TileRange all() const { return {interior.begin, partition_boundary.end}; }
};

/// Owns the geometry, media, weights and face links that an OperatorView points at. The levels' views
/// differ only in their weights. A view covers the whole batch, and is indexed by its slots.
template <class T>
class OperatorData {
 public:
  explicit OperatorData(const Discretisation& space);

  kernels::OperatorView<T> view(int level) const {
    const int nodes = space_.element.node_count(), face_nodes = space_.element.face_node_count();
    return {nodes, face_nodes, numbers_.data(), links_.data(), face_nodes_.data(), weights_[level]};
  }
  /// Those of one column.
  LevelTiles tiles(int level) const;
  const HaloSlots& slots() const { return slots_; }

  /// The weights of all levels that have any, on the device.
  const device::Buffer<kernels::WeightView<T>>& weight_views() const { return weight_views_; }

  /// Links the faces to the halo slots from `first_slot` on, one column after another.
  void link_ghosts(const std::vector<GhostFace>& faces, int first_slot);

 private:
  const Discretisation& space_;
  HaloSlots slots_;
  std::vector<kernels::WeightView<T>> weights_;  // for each level
  std::vector<device::Buffer<T>> weight_values_;
  device::Buffer<kernels::WeightView<T>> weight_views_;
  device::Buffer<T> numbers_;
  device::Buffer<kernels::FaceLink> links_;
  device::Buffer<std::uint8_t> face_nodes_;
};

}  // namespace curlew::dg

// Local time stepping (LTS) across the faces between two time levels.
#pragma once

#include <array>

#include "dg/halo/halo_exchange.hpp"
#include "dg/operator/integrator.hpp"
#include "dg/operator/operator_data.hpp"
#include "physics/lts_interface.hpp"

namespace curlew::dg {

/// An integrator's blend for each of its stages.
struct LtsWeights {
  using Blends = std::array<kernels::TraceBlend, kernels::traces_per_step - 1>;

  explicit LtsWeights(const Integrator& integrator);

  Blends from_finer;
  /// From a coarser neighbour, which takes its whole step during the first of this level's two.
  Blends in_first_half, in_second_half;
};

/// The faces between one time level and the next finer or coarser one. The level reads ghosts there, which
/// hold what the neighbours would have had if they took its own steps. Nothing is kept from step to step.
template <class T>
class LtsInterface {
 public:
  /// Takes slots from the halo, and links the level's faces to them.
  LtsInterface(const Discretisation& space, int level, int other_level, OperatorData<T>& op,
               HaloExchange<T>& exchange);

  // Each queues ghosts: from this rank's neighbours, or from those that have arrived from other ranks.
  void blend_own(const kernels::TraceBlend& rule, kernels::FieldView<const T> neighbours) const {
    launch(blend_of(own_, rule, neighbours.whole_batch()));
  }
  void blend_arrived(const kernels::TraceBlend& rule) const {
    launch(
        blend_of(arrived_, rule, {exchange_->halo(), kernels::FieldLayout::by_element(op_.nodes_per_face)}));
  }
  /// For a main kernel that takes the place of `blend_own`.
  kernels::BlendByTile<T> by_tile(const kernels::TraceBlend& rule,
                                  kernels::FieldView<const T> neighbours) const {
    return {blend_of(own_, rule, neighbours.whole_batch()), faces_by_tile_.data()};
  }

 private:
  struct Faces {
    device::Buffer<kernels::InterfaceFace> sources;
    device::Buffer<EH<T>> traces;
    int first_slot = 0;
  };

  kernels::BlendTraces<T> blend_of(const Faces& faces, const kernels::TraceBlend& rule,
                                   kernels::FieldView<const T> from) const;
  void launch(const kernels::BlendTraces<T>& blend) const;

  device::Device* device_;
  const HaloExchange<T>* exchange_;
  kernels::OperatorView<T> op_;
  Faces own_, arrived_;
  device::Buffer<typename kernels::BlendByTile<T>::Faces> faces_by_tile_;
};

}  // namespace curlew::dg

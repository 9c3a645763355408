#pragma once

#include "device/buffer.hpp"
#include "dg/operator/tilted_rates.hpp"
#include "dg/space/discretisation.hpp"

namespace curlew::dg {

/// A plane wave at an angle reaches each cell of a lattice with a delay. In the time  τ = t - a · x / c, with
/// a the scheme's tilt, all cells are alike again at every frequency. That adds a × to the mass matrix
/// between E and H, which stays positive while each medium's index exceeds |a|. The fluxes and the terms stay
/// as they are.
template <class T>
class TiltedTime {
 public:
  /// For these tiles of the whole batch.
  TiltedTime(const Discretisation& space, kernels::TileRange tiles);

  /// Queues the change of rates that are complete.
  void apply(const kernels::FieldView<T>& whole_batch) const;

 private:
  const Discretisation& space_;
  kernels::TileRange tiles_;
  device::Buffer<TiltedElement> elements_;
  device::Buffer<TiltCoupling<T>> couplings_;
};

}  // namespace curlew::dg

#pragma once

#include "device/buffer.hpp"
#include "dg/space/discretisation.hpp"
#include "physics/weights.hpp"

namespace curlew::dg {

/// Owns what the WeightView of one time level points at. Its general tiles run from the first curved or
/// anisotropic element to the last; a plain element among them has a weight of 1.
template <class T>
class WeightData {
 public:
  WeightData(const Discretisation& space, int level);

  const kernels::WeightView<T>& view() const { return view_; }

 private:
  device::Buffer<T> values_;
  kernels::WeightView<T> view_;
};

}  // namespace curlew::dg

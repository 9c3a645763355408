#pragma once

#include "device/buffer.hpp"
#include "maxwell/discretisation.hpp"
#include "physics/weights.hpp"

namespace curlew {

/// Owns what the WeightView of one time level points at. Its general tiles run from the first curved or
/// anisotropic element to the last; a plain element among them has a weight of 1.
template <class T>
class WeightData {
 public:
  WeightData(const Discretisation& space, int level);

  const WeightView<T>& view() const { return view_; }

 private:
  Buffer<T> values_;
  WeightView<T> view_;
};

}  // namespace curlew

#pragma once

#include <vector>

#include "device/buffer.hpp"
#include "physics/bulk_terms.hpp"

namespace curlew::dg {

/// The auxiliary variables of one time level.
template <class T>
struct AuxiliaryArrays {
  std::vector<device::Buffer<T>> arrays;               ///< one for each term, with one column after another
  device::Buffer<kernels::StateAddress<T>> addresses;  ///< of those, for a kernel that serves many terms
};

}  // namespace curlew::dg

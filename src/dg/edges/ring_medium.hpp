// The medium that takes energy from a ring's singular field, and leaves its regular fields alone.
//
// In each sector its constant is lower along the singular field, higher across it, and unchanged along the
// edge. The other terms of Meixner's series turn at other rates round the edge, so that on a circular ring
// their gains and losses cancel. A scalar medium would speed them all up, though they have no excess.
#pragma once

#include <vector>

#include "dg/edges/ring_galerkin.hpp"

namespace curlew::dg {

/// For each sector, the change in the logarithm of its constant, in the mesh's frame. Together these change
/// the logarithm of the singular field's energy by 1.
std::vector<Tensor> selective_change(const Wedge& wedge, const SingularField& field, const Envelope& envelope,
                                     const RingGalerkin& galerkin);

}  // namespace curlew::dg

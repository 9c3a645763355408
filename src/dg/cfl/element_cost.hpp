#pragma once

#include "dg/space/material.hpp"
#include "dg/space/scheme.hpp"

namespace curlew::dg {

/// The time to update an element on a GPU, relative to an affine, isotropic, lossless one.
double element_cost(const Material& material, bool is_curved, int order);

/// The device memory of an element's fields, geometry and terms.
double element_bytes(const Material& material, bool is_curved, const Scheme& scheme);

}  // namespace curlew::dg

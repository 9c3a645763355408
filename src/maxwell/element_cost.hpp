#pragma once

#include "maxwell/material.hpp"
#include "maxwell/scheme.hpp"

namespace curlew {

/// The time of an element's update over that of a plain one, as measured on a GPU.
double element_cost(const Material& material, bool is_curved, int order);

/// What the element's fields, geometry and terms take on its device.
double element_bytes(const Material& material, bool is_curved, const Scheme& scheme);

}  // namespace curlew

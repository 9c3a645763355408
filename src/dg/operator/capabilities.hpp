// What can be known about a scheme on a device before any fields exist.
#pragma once

#include <optional>
#include <string>

#include "device/device.hpp"
#include "dg/space/scheme.hpp"

namespace curlew::dg {

/// The reason, if any, why this device cannot run the scheme's pipeline. `split` always runs.
std::optional<std::string> pipeline_obstacle(const Scheme& scheme, const device::Device& device);

/// The vector instructions that the CPU backend uses on this processor.
std::string cpu_instruction_set();

/// Measures the peak single-precision FLOP/s of this rank's threads with those instructions.
double cpu_single_flops();

/// The size of one copy of an element's fields.
int field_bytes_per_element(const Scheme& scheme);

/// The device memory of an affine, isotropic element in one column, without the halo.
int device_bytes_per_element(const Scheme& scheme);

}  // namespace curlew::dg

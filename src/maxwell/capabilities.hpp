// What can be known about a scheme on a device before any fields exist.
#pragma once

#include <optional>
#include <string>

#include "device/device.hpp"
#include "maxwell/scheme.hpp"

namespace curlew {

/// Why this device cannot run the scheme's pipeline, if it cannot. It can always run `split`. General
/// elements, which are curved or anisotropic, ask more of it.
std::optional<std::string> pipeline_obstacle(const Scheme& scheme, const Device& device,
                                             bool has_general_elements = true);

/// The vector instructions that the CPU backend uses on this processor.
std::string cpu_instruction_set();

/// Measures what this rank's threads can do at best with those instructions, in single precision.
double cpu_single_flops();

/// The size of one copy of an element's fields.
int field_bytes_per_element(const Scheme& scheme);

/// The device memory that a plain element takes, leaving out the halo.
int device_bytes_per_element(const Scheme& scheme);

}  // namespace curlew

// The [[swim.material]] tables of a case, and the keys that they share with [swim].
#pragma once

#include "config/table.hpp"
#include "particles/settings.hpp"

namespace curlew::particles {

config::Section material_section();
/// Only a material's `radius` may be a pair.
Volume read_volume(const config::Value& value, bool may_be_hollow);
LossSettings read_energy_loss(const config::Value& value);
/// A material that gives no energy loss has that of `swim`.
MatterSettings read_swim_material(const config::Value& value, const SwimSettings& swim);

}  // namespace curlew::particles

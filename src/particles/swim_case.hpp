// The [swim] table of a case.
#pragma once

#include "config/table.hpp"
#include "particles/settings.hpp"

namespace curlew {

std::vector<Section> swim_sections();
SwimSettings read_swim(const Value& value);

}  // namespace curlew

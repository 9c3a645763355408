// The [swim] table of a case.
#pragma once

#include "config/table.hpp"
#include "particles/settings.hpp"

namespace curlew::particles {

std::vector<config::Section> swim_sections();
SwimSettings read_swim(const config::Value& value);

}  // namespace curlew::particles

// The [[applied_field]] tables of a case.
#pragma once

#include "config/table.hpp"
#include "particles/settings.hpp"

namespace curlew::particles {

std::vector<config::Section> applied_field_sections();
AppliedFieldSettings read_applied_field(const config::Value& value);

}  // namespace curlew::particles

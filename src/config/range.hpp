// Keys that take one value, a list, or a range of evenly spaced values.
#pragma once

#include <vector>

#include "config/table.hpp"

namespace curlew::config {

Section range_section();

/// In SI, and in the order given. There is at least one.
std::vector<double> read_list_or_range(const Value& value, const Quantity& expected);

}  // namespace curlew::config

// Each returns a figure for a page, or nothing if it has no finite value.
#pragma once

#include "results/figure.hpp"

namespace curlew {

std::string html_of(const Chart& chart);
std::string html_of(const PolarChart& chart);
std::string html_of(const HeatMap& map);
/// A long table is truncated, with a note.
std::string html_of(const ValueTable& table);

}  // namespace curlew

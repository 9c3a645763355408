// Each returns a figure for a page, or nothing if it has no finite value.
#pragma once

#include "results/figure.hpp"

namespace curlew::report {

std::string html_of(const results::Chart& chart);
std::string html_of(const results::PolarChart& chart);
std::string html_of(const results::SmithChart& chart);
std::string html_of(const results::HeatMap& map);
std::string html_of(const results::Drawing& drawing);

}  // namespace curlew::report

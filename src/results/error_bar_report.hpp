// What `curlew converge` prints.
#pragma once

#include "core/log.hpp"
#include "results/error_bar.hpp"

namespace curlew::results {

std::string as_json(const std::vector<int>& orders, const std::vector<ErrorBar>& bars);
std::string as_table(const std::vector<int>& orders, const std::vector<ErrorBar>& bars);
void point_out_doubts(const std::vector<ErrorBar>& bars, Log& log);

}  // namespace curlew::results

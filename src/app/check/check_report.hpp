#pragma once

#include <string>
#include <vector>

#include "app/check/check.hpp"

namespace curlew::app {

std::string check_as_text(const CheckResult& result);
std::string check_as_json(const CheckResult& result, const std::vector<std::string>& warnings);

}  // namespace curlew::app

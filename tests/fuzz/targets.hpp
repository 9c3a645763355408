#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/namespaces.hpp"

namespace curlew::test {

inline const std::vector<std::string> fuzz_targets{"mesh", "map", "track", "case"};

/// Reads the bytes as such a file. They may be refused as bad input; any other end is a fault.
void read_as(std::string_view target, const std::string& bytes);

}  // namespace curlew::test

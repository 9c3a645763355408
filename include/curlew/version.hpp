#pragma once

#include <string_view>

namespace curlew {

/// This release, as "major.minor.patch".
std::string_view version();

}  // namespace curlew

#pragma once

#include <string_view>

#include "curlew/export.hpp"

namespace curlew {

/// This release, as "major.minor.patch".
CURLEW_PUBLIC std::string_view version();

}  // namespace curlew

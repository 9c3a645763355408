#pragma once

#include <array>

namespace curlew {

using Vector = std::array<double, 3>;

}  // namespace curlew

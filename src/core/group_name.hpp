#pragma once

#include <cstdint>
#include <variant>

#include "core/error.hpp"

namespace curlew {

/// How a case refers to a region or a surface of the mesh.
struct GroupName {
  std::variant<std::int64_t, std::string> number_or_name;
  Origin origin;
};

}  // namespace curlew

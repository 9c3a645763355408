// Only the declaration, since the whole of nlohmann/json is slow to compile.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace curlew::results {

using Json = nlohmann::ordered_json;

}  // namespace curlew::results

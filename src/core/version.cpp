#include "curlew/version.hpp"

namespace curlew {

std::string_view version() { return CURLEW_VERSION; }

}  // namespace curlew

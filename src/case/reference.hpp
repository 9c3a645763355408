#pragma once

#include <string>

namespace curlew {

/// The manual's page of keys, in Markdown.
std::string key_reference();

}  // namespace curlew

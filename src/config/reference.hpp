#pragma once

#include <string>

#include "config/schema.hpp"

namespace curlew::config {

/// The manual's page of keys, in Markdown.
std::string key_reference(const Schema& schema);

}  // namespace curlew::config

#pragma once

#include <toml++/toml.h>

#include <string>

#include "config/schema.hpp"

namespace curlew::config {

/// Applies one `--set KEY=VALUE`. The value is TOML, or else plain text. An index one past the end of a
/// list adds to it. A key displaces one that it excludes, so `solver.steps` replaces `end_time`.
void apply_override(const std::string& assignment, toml::table& root, const Schema& schema);

}  // namespace curlew::config

#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace curlew {

// A case as TOML, before its values mean anything.

/// Throws an InputError if it is nested deeper than any case is, which the parser's recursion could not take.
void check_nesting(std::string_view text, const Origin& origin);

toml::table parse_toml(const std::string& text, const std::string& file_name);

/// Gives keys, and the words that they choose among, the letter case that the schema has.
void respell(toml::table& root);

/// Makes each path absolute, and returns them by key.
std::map<std::string, std::filesystem::path> anchor_paths(toml::table& root,
                                                          const std::filesystem::path& folder);

std::string as_text(const toml::table& root);

}  // namespace curlew

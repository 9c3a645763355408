#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace curlew::mesh {

/// If a file that starts with `head` is in a known but unsupported mesh or CAD format, names that format and
/// says how to convert it.
std::optional<std::string> advice_on_foreign_format(const std::filesystem::path& file, std::string_view head);

}  // namespace curlew::mesh

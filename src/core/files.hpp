#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace curlew {

/// The whole of an input file. `origin` is where the user named it.
std::string read_file(const std::filesystem::path& path, const Origin& origin);

/// Replaces the file in one step, so that a reader never sees half of it.
void write_file(const std::filesystem::path& path, std::string_view content);

void create_folder(const std::filesystem::path& path);

/// Reports a write that failed, with the system's reason as an errno value.
[[noreturn]] void throw_write_error(const std::filesystem::path& path, int reason);

}  // namespace curlew

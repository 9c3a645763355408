#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace curlew::io {

/// A file that a case names, and the place where it does so.
struct InputFile {
  std::filesystem::path path;
  Origin origin;
};

/// The whole of an input file. `origin` is where the user named it.
std::string read_file(const std::filesystem::path& path, const Origin& origin);

/// Throws as `read_file` does, with the system's reason as an errno value.
[[noreturn]] void throw_read_error(const std::filesystem::path& path, const Origin& origin, int reason);

/// The temporary name under which a file is written until it is complete.
std::filesystem::path draft_of(const std::filesystem::path& path);

/// Replaces the file atomically, so that a reader never sees half of it.
void write_file(const std::filesystem::path& path, std::string_view content);

void create_folder(const std::filesystem::path& path);

/// Throws unless the folder, or else its nearest parent that exists, can be written to. It changes nothing.
void check_writable(const std::filesystem::path& folder);

/// The free space on the disk of the folder, or of its nearest existing parent. Infinite if unknown.
double free_disk_bytes(const std::filesystem::path& folder);

/// Flushes this node's writes to a file, or to a folder's entries, to the disk (fsync).
void sync_to_disk(const std::filesystem::path& path);

/// Reports a write that failed, with the system's reason as an errno value.
[[noreturn]] void throw_write_error(const std::filesystem::path& path, int reason);

}  // namespace curlew::io

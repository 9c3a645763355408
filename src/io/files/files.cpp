#include "io/files/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <limits>
#include <system_error>

#include "io/files/descriptor.hpp"

namespace curlew::io {

namespace fs = std::filesystem;

namespace {

fs::path nearest_existing(const fs::path& folder) {
  fs::path nearest = fs::absolute(folder);
  for (std::error_code unknown; !fs::exists(nearest, unknown) && nearest.has_relative_path();) {
    nearest = nearest.parent_path();
  }
  return nearest;
}

}  // namespace

std::string read_file(const fs::path& path, const Origin& origin) {
  constexpr std::size_t longest_stream = std::size_t{1} << 30;
  std::error_code is_no_regular_file;
  const std::size_t size = fs::file_size(path, is_no_regular_file);
  std::string content;
  if (!is_no_regular_file) content.reserve(size);

  std::ifstream file(path, std::ios::binary);
  std::array<char, 1 << 16> chunk{};
  while (file) {
    file.read(chunk.data(), chunk.size());
    if (is_no_regular_file && content.size() + file.gcount() > longest_stream) {
      throw InputError(origin,
                       "this is no regular file, and it has given over 1 GB. Save its content in one.");
    }
    content.append(chunk.data(), file.gcount());
  }
  if (!file.eof()) throw_read_error(path, origin, errno);
  return content;
}

void throw_read_error(const fs::path& path, const Origin& origin, int reason) {
  throw InputError(origin, fmt::format("cannot read \"{}\": {}. Check the file's name and permissions.",
                                       path.string(), std::generic_category().message(reason)));
}

fs::path draft_of(const fs::path& path) { return path.string() + ".part"; }

void write_file(const fs::path& path, std::string_view content) {
  const fs::path draft = draft_of(path);
  std::ofstream file(draft, std::ios::binary);
  file << content;
  file.close();
  std::error_code fault(file ? 0 : errno, std::generic_category());
  if (file) fs::rename(draft, path, fault);
  if (file && !fault) return;

  std::error_code ignored;
  fs::remove(draft, ignored);
  throw_write_error(path, fault.value());
}

double free_disk_bytes(const fs::path& folder) {
  std::error_code unknown;
  const fs::space_info space = fs::space(nearest_existing(folder), unknown);
  return unknown || space.capacity == 0 ? std::numeric_limits<double>::infinity()
                                        : static_cast<double>(space.available);
}

void check_writable(const fs::path& folder) {
  const fs::path nearest = nearest_existing(folder);
  if (!fs::is_directory(nearest)) throw_write_error(folder, ENOTDIR);
  if (access(nearest.c_str(), W_OK | X_OK) != 0) throw_write_error(folder, errno);
}

void sync_to_disk(const fs::path& path) {
  const Descriptor file(path, O_RDONLY);
  // Some file systems cannot sync a folder.
  if (file.is_open() && fsync(file.number()) != 0 && errno != EINVAL) throw_write_error(path, errno);
}

void create_folder(const fs::path& path) {
  std::error_code fault;
  fs::create_directories(path, fault);
  if (fault) throw_write_error(path, fault.value());
}

void throw_write_error(const fs::path& path, int reason) {
  throw Error(fmt::format("cannot write \"{}\": {}. Mend that, or choose another folder with --out.",
                          path.string(), std::generic_category().message(reason)));
}

}  // namespace curlew::io

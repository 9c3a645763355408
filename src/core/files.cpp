#include "core/files.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

namespace curlew {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path, const Origin& origin) {
  std::ifstream file(path, std::ios::binary);
  std::string content;
  std::array<char, 1 << 16> chunk{};
  while (file) {
    file.read(chunk.data(), chunk.size());
    content.append(chunk.data(), file.gcount());
  }
  if (!file.eof()) {
    throw InputError(origin, fmt::format("cannot read \"{}\": {}. Check the file's name and permissions.",
                                         path.string(), std::generic_category().message(errno)));
  }
  return content;
}

void write_file(const fs::path& path, std::string_view content) {
  const fs::path draft = path.string() + ".part";
  std::ofstream file(draft, std::ios::binary);
  file << content;
  file.close();
  if (!file) throw_write_error(path, errno);
  std::error_code fault;
  fs::rename(draft, path, fault);
  if (fault) throw_write_error(path, fault.value());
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

}  // namespace curlew

#include "io/files/descriptor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "io/files/files.hpp"

namespace curlew::io {

Descriptor::Descriptor(std::filesystem::path path, int flags)
    : path_(std::move(path)), number_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {}

Descriptor::~Descriptor() {
  if (is_open()) ::close(number_);
}

std::int64_t Descriptor::size() const { return lseek(number_, 0, SEEK_END); }

std::size_t Descriptor::read(std::int64_t offset, char* to, std::size_t count) const {
  std::size_t done = 0;
  while (done < count) {
    const ssize_t more = pread(number_, to + done, count - done, offset + static_cast<off_t>(done));
    if (more == 0) break;
    if (more < 0 && errno != EINTR) {
      throw Error(
          fmt::format("cannot read \"{}\": {}.", path_.string(), std::generic_category().message(errno)));
    }
    done += std::max<ssize_t>(more, 0);
  }
  return done;
}

void Descriptor::write(std::int64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t more = pwrite(number_, bytes.data(), bytes.size(), offset);
    if (more < 0 && errno == EINTR) continue;
    if (more < 0) throw_write_error(path_, errno);
    bytes.remove_prefix(more);
    offset += more;
  }
}

void Descriptor::close() {
  if (::close(std::exchange(number_, -1)) != 0 && errno != EINTR) throw_write_error(path_, errno);
}

}  // namespace curlew::io

#include "io/files/plain_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "io/files/files.hpp"
#include "io/files/plain_text.hpp"

namespace curlew::io {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t piece = 1 << 20;

std::shared_ptr<const Descriptor> nameless_file() {
  std::random_device random;
  const fs::path path = fs::temp_directory_path() / fmt::format("curlew-{:08x}{:08x}", random(), random());
  auto file = std::make_shared<const Descriptor>(path, O_RDWR | O_CREAT | O_EXCL);
  if (!file->is_open()) {
    throw Error(fmt::format("cannot write \"{}\". Set TMPDIR to another folder.", path.string()));
  }
  fs::remove(path);
  return file;
}

}  // namespace

PlainFile::PlainFile(const fs::path& path, const Origin& origin) : name_(path.string()) {
  std::error_code unknown;
  if (fs::is_other(path, unknown)) {
    throw InputError(origin, "this is no regular file. Save its content in one.");
  }
  if (fs::is_directory(path, unknown)) throw_read_error(path, origin, EISDIR);
  file_ = std::make_shared<const Descriptor>(path, O_RDONLY);
  if (!file_->is_open()) throw_read_error(path, origin, errno);
  size_ = file_->size();

  PlainText plain(read(0, PlainText::head_size), name_, TextKind::table);
  start_ = static_cast<std::int64_t>(plain.mark_size());
  size_ -= start_;
  if (plain.is_plain_after_the_mark()) return;

  std::shared_ptr<const Descriptor> copy = nameless_file();
  for (std::int64_t from = 0; from < size_; from += piece) {
    copy->write(copy->size(), plain.convert(read(from, piece), from + piece >= size_));
  }
  file_ = std::move(copy);
  start_ = 0;
  size_ = file_->size();
}

void PlainFile::read(std::int64_t from, std::int64_t count, std::string& to) const {
  const std::size_t wanted = std::clamp<std::int64_t>(size_ - from, 0, count);
  if (wanted == 0) return;
  if (!file_) {
    to += text_.substr(from, wanted);
    return;
  }
  to.resize(to.size() + wanted);
  if (file_->read(start_ + from, to.data() + to.size() - wanted, wanted) < wanted) {
    throw Error(fmt::format("cannot read \"{}\" to its end. Has it changed?", name_));
  }
}

std::string PlainFile::read(std::int64_t from, std::int64_t count) const {
  std::string content;
  read(from, count, content);
  return content;
}

Origin PlainFile::line_at(std::int64_t offset) const {
  std::int64_t line = 1;
  for (std::int64_t from = 0; from < offset; from += piece) {
    const std::string content = read(from, std::min(piece, offset - from));
    line += std::count(content.begin(), content.end(), '\n');
  }
  return {fmt::format("{}:{}", name_, line)};
}

}  // namespace curlew::io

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
constexpr std::size_t least_read = 1 << 16;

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
    line += std::ranges::count(read(from, std::min(piece, offset - from)), '\n');
  }
  return {fmt::format("{}:{}", name_, line)};
}

void FileReader::seek(std::int64_t offset) {
  if (offset < buffer_offset_ || offset > buffer_end()) {
    buffer_.clear();
    buffer_offset_ = offset;
  }
  next_ = offset - buffer_offset_;
}

void FileReader::fill(std::size_t count) {
  if (buffer_.size() - next_ >= count || buffer_end() >= file_.size()) return;
  buffer_offset_ = offset();
  buffer_.erase(0, std::exchange(next_, 0));
  file_.read(buffer_end(), static_cast<std::int64_t>(std::max(count, least_read)), buffer_);
}

std::string_view FileReader::bytes(std::size_t count) {
  fill(count);
  const std::string_view found = std::string_view(buffer_).substr(next_, count);
  next_ += found.size();
  return found;
}

std::optional<std::string_view> FileReader::line() {
  std::size_t end = buffer_.find('\n', next_);
  if (end == std::string::npos) {
    fill(least_read);
    end = buffer_.find('\n', next_);
  }
  lacks_its_end_ = end == std::string::npos;
  if (lacks_its_end_ && buffer_end() < file_.size()) {
    throw InputError(file_.line_at(offset()), "the line is too long to be a row.");
  }
  if (next_ == buffer_.size()) return std::nullopt;

  const std::string_view found = std::string_view(buffer_).substr(next_, end - next_);
  next_ += found.size() + (lacks_its_end_ ? 0 : 1);
  return found;
}

}  // namespace curlew::io

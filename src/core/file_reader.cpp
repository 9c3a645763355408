#include "core/file_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/files.hpp"

namespace curlew {
namespace {

constexpr std::size_t piece = 1 << 16;

}  // namespace

FileReader::FileReader(std::filesystem::path path, std::int64_t offset, char line_end)
    : path_(std::move(path)), file_(path_, std::ios::binary), line_end_(line_end), buffer_offset_(offset) {
  file_.seekg(offset);
}

void FileReader::seek(std::int64_t offset) {
  if (offset < buffer_offset_ || offset > buffer_offset_ + std::ssize(buffer_)) {
    buffer_.clear();
    buffer_offset_ = offset;
    file_.clear();
    file_.seekg(offset);
  }
  next_ = offset - buffer_offset_;
}

void FileReader::fill(std::size_t count) {
  if (buffer_.size() - next_ >= count || file_.eof()) return;
  buffer_offset_ = offset();
  buffer_.erase(0, std::exchange(next_, 0));
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + std::max(count, piece));
  file_.read(buffer_.data() + kept, static_cast<std::streamsize>(buffer_.size() - kept));
  buffer_.resize(kept + file_.gcount());
  if (!file_ && !file_.eof()) throw Error(fmt::format("cannot read \"{}\" to its end.", path_.string()));
}

std::string_view FileReader::bytes(std::size_t count) {
  fill(count);
  const std::string_view found = std::string_view(buffer_).substr(next_, count);
  next_ += found.size();
  return found;
}

std::optional<std::string_view> FileReader::line() {
  std::size_t end = buffer_.find(line_end_, next_);
  if (end == std::string::npos) {
    fill(piece);
    end = buffer_.find(line_end_, next_);
  }
  lacks_its_end_ = end == std::string::npos;
  if (lacks_its_end_ && !file_.eof()) {
    throw InputError(line_at(path_, offset(), line_end_), "the line is too long to be a row.");
  }
  if (next_ == buffer_.size()) return std::nullopt;
  const std::string_view found = std::string_view(buffer_).substr(next_, end - next_);
  next_ += found.size() + (lacks_its_end_ ? 0 : 1);
  return found;
}

Origin line_at(const std::filesystem::path& path, std::int64_t offset, char line_end) {
  std::int64_t line = 1;
  FileReader file(path, 0);
  for (std::int64_t left = offset; left > 0; left -= piece) {
    const std::string_view content = file.bytes(std::min<std::size_t>(left, piece));
    line += std::count(content.begin(), content.end(), line_end);
  }
  return {fmt::format("{}:{}", path.string(), line)};
}

std::int64_t size_of_input(const std::filesystem::path& path, const Origin& origin) {
  if (!std::filesystem::is_regular_file(path) || !std::ifstream(path)) {
    if (!std::filesystem::is_other(path)) read_file(path, origin);  // which says why
    throw InputError(origin, "this is no regular file. Save its content in one.");
  }
  return static_cast<std::int64_t>(std::filesystem::file_size(path));
}

}  // namespace curlew

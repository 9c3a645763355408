#include "io/files/file_reader.hpp"

#include <algorithm>

namespace curlew::io {

constexpr std::size_t least_read = 1 << 16;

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

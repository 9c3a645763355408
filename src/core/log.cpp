#include "core/log.hpp"

#include <algorithm>
#include <ostream>
#include <utility>

#include "core/text.hpp"

namespace curlew {

void Log::warn(const std::string& message) {
  warnings_.push_back(message);
  if (prints_warnings_) print("warning: " + message, false);
}

void Log::warn_of_new(const std::vector<std::string>& messages) {
  for (const std::string& message : messages) {
    if (std::ranges::count(warnings_, message) == 0) warn(message);
  }
}

void Log::muted(const std::function<void()>& work) {
  const Log loud = std::exchange(*this, Log());
  try {
    work();
  } catch (...) {
    *this = loud;
    throw;
  }
  *this = loud;
}

void Log::print(const std::string& text, bool replaceable) {
  if (stream_ == nullptr) return;
  const std::string erase_line = line_is_open_ ? "\r\033[K" : "";
  // One write, so that mpirun cannot cut the line.
  *stream_ << erase_line + printable(text) + (replaceable ? "" : "\n") << std::flush;
  line_is_open_ = replaceable;
}

}  // namespace curlew

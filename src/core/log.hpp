#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace curlew {

/// Messages for the user. Only the first rank's log has a stream, so each message appears once.
class Log {
 public:
  /// Takes a progress line, and the share of the present task that is done if that is known.
  using Watcher = std::function<void(const std::string& message, std::optional<double> share)>;

  /// A log that keeps its warnings and prints nothing.
  Log() = default;
  /// On a terminal, each progress line replaces the one before.
  Log(std::ostream& stream, bool is_terminal) : stream_(&stream), is_terminal_(is_terminal) {}
  /// Progress goes to the watcher instead, if there is one. The stream may be null.
  Log(std::ostream* stream, Watcher watcher) : stream_(stream), watcher_(std::move(watcher)) {}

  /// A new log to the same stream, with no warnings yet.
  Log afresh() const { return is_terminal_ ? Log(*stream_, true) : Log(stream_, watcher_); }

  /// The same, but it only keeps its warnings, for work whose results may yet be replaced.
  Log holding_warnings() const {
    Log own = afresh();
    own.prints_warnings_ = false;
    return own;
  }

  void info(const std::string& message) { print(message, false); }
  void progress(const std::string& message, std::optional<double> share = std::nullopt) {
    watcher_ ? watcher_(message, share) : print(message, is_terminal_);
  }
  /// Prints a warning, and keeps it for the run's summary.
  void warn(const std::string& message);
  /// Those that it has not had yet.
  void warn_of_new(const std::vector<std::string>& messages);
  void error(const std::string& message) { print("error: " + message, false); }

  /// Does work that is a repeat, and drops all that it logs.
  void muted(const std::function<void()>& work);

  /// Whether each progress line replaces the one before, so that they may come often.
  bool is_live() const { return is_terminal_ || watcher_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void print(const std::string& text, bool replaceable);

  std::ostream* stream_ = nullptr;
  Watcher watcher_;
  bool is_terminal_ = false;
  bool line_is_open_ = false, prints_warnings_ = true;
  std::vector<std::string> warnings_;
};

}  // namespace curlew

#pragma once

#include <stdexcept>
#include <string>

namespace curlew {

enum class ExitStatus { done = 0, failed = 1, bad_input = 2, stopped = 3 };

/// A fault with a message for the user.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, ExitStatus status = ExitStatus::failed)
      : std::runtime_error(message), status_(status) {}

  ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

/// Where a piece of input came from, such as `case.toml:7: solver.order = 12` or `ball.msh:310`.
/// Settings keep theirs, so that a fault that shows only later still points at its cause.
struct Origin {
  std::string text;
};

/// A fault that the user can mend. `problem` states the rule that was broken, and a remedy.
class InputError : public Error {
 public:
  InputError(const Origin& origin, const std::string& problem)
      : Error(origin.text + ": " + problem, ExitStatus::bad_input) {}
};

}  // namespace curlew

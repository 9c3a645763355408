#pragma once

#include <string>

#include "curlew/error.hpp"

namespace curlew {

/// Where a piece of input came from, such as `case.toml:7: solver.order = 12` or `ball.msh:310`.
/// Settings keep theirs, so that a fault that shows only later still points at its cause.
struct Origin {
  std::string text;
};

/// An error in the user's input. `problem` states the rule that was broken, and a remedy.
class InputError : public Error {
 public:
  InputError(const Origin& origin, const std::string& problem)
      : Error(origin.text + ": " + problem, ExitStatus::bad_input) {}
};

}  // namespace curlew

#pragma once

#include <stdexcept>
#include <string>

#include "curlew/export.hpp"

namespace curlew {

/// The program's exit codes.
enum class ExitStatus { done = 0, failed = 1, bad_input = 2, stopped = 3, unconverged = 4 };

/// An error with a message for the user.
class CURLEW_PUBLIC Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, ExitStatus status = ExitStatus::failed)
      : std::runtime_error(message), status_(status) {}

  ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

}  // namespace curlew

#pragma once

#include <cmath>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace curlew::io {

/// Runs a program from the path, with no shell, and waits for it. All that it prints goes to `log_file`.
/// It does not inherit this process's place in an MPI job. Returns its exit status (128 plus the signal,
/// if one ended it), or nothing if there is no such program. It is killed after `most_seconds`.
std::optional<int> run_subprocess(std::vector<std::string> command, const std::filesystem::path& log_file,
                                  double most_seconds = INFINITY);

}  // namespace curlew::io

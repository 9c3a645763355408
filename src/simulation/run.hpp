#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/log.hpp"
#include "parallel/communicator.hpp"

namespace curlew {

struct RunRequest {
  std::filesystem::path case_file;
  std::filesystem::path output_folder;  ///< if empty, the case's name with ".out", in the current folder
  std::vector<std::string> overrides;   ///< each is KEY=VALUE
  bool resumes = false;
};

/// Runs a case from its file to its results, or until it is stopped. All ranks must call it.
ExitStatus run_case(const RunRequest& request, const Communicator& ranks, Log& log);

}  // namespace curlew

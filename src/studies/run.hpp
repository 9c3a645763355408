#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/log.hpp"
#include "core/stopwatch.hpp"
#include "parallel/communicator.hpp"
#include "simulation/case.hpp"
#include "studies/study.hpp"

namespace curlew::studies {

/// The case's name with ".out", in the current folder.
std::filesystem::path default_folder(const std::filesystem::path& case_file);

struct RunRequest {
  std::filesystem::path case_file;
  std::filesystem::path output_folder;  ///< if empty, the default one
  std::vector<std::string> overrides;   ///< each is KEY=VALUE
  bool resumes = false;
  std::optional<std::string> text;  ///< stands for the file's content

  /// All ranks must call it.
  std::string case_text(const parallel::Communicator& ranks) const {
    return text ? *text : simulation::read_case(case_file, ranks);
  }
};

/// The settings with which a run on a mesh starts or goes on: its fits as they were, and a .geo model meshed.
simulation::CaseSettings settings_to_step(const simulation::CaseSettings& settings,
                                          simulation::Checkpoints& checkpoints);
/// The log's last line.
std::string last_words_on(const RunOutcome& outcome, const std::string& folder);

/// Runs a case from its file to its results, or until it is stopped. All ranks must call it.
RunOutcome run_case(const RunRequest& request, const parallel::Communicator& ranks, Log& log);
/// The same for a case that has been read. `clock` times the whole run.
RunOutcome run_case(const simulation::CaseSettings& settings, const std::filesystem::path& folder,
                    bool resumes, const Stopwatch& clock, const parallel::Communicator& ranks, Log& log);

}  // namespace curlew::studies

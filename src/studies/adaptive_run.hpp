#pragma once

#include "studies/study.hpp"

namespace curlew::studies {

/// Runs a case that has an accuracy: meshes its model, solves, refines, and repeats until the accuracy is met
/// or a limit is reached. The folder always holds the last finished pass. All ranks must call it.
RunOutcome run_adaptively(const simulation::CaseSettings& settings, const std::filesystem::path& folder,
                          bool resumes, const Stopwatch& clock, const parallel::Communicator& ranks,
                          Log& log);

}  // namespace curlew::studies

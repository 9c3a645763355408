#pragma once

#include "studies/run.hpp"

namespace curlew::studies {

struct SweepRequest {
  RunRequest run;                 ///< if its folder is empty, the case's name with ".sweep"
  std::vector<std::string> over;  ///< each is KEY=V1,V2,...
};

/// Runs a case for each combination of the values, each in a subfolder, and writes one report on them all.
/// The ranks share the runs. A run that an earlier sweep has finished with the same input is kept, and one
/// that it has begun goes on. All ranks must call it.
ExitStatus run_sweep(const SweepRequest& request, const parallel::Communicator& ranks, Log& log);

}  // namespace curlew::studies

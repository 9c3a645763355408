#pragma once

#include <string>
#include <vector>

#include "studies/run.hpp"

namespace curlew::studies {

struct ConvergeRequest {
  RunRequest run;           ///< if its folder is empty, the case's name with ".converge"
  std::vector<int> orders;  ///< if empty, three around the case's own
  bool as_json = false;
};

struct OrderStudy {
  ExitStatus status;
  std::string report;  ///< on the root, if all runs have finished
};

/// A p-convergence study: runs a case at each order, in a folder of its own, and reports how much each result
/// still changes. All ranks must call it.
OrderStudy study_orders(const ConvergeRequest& request, const parallel::Communicator& ranks, Log& log);

}  // namespace curlew::studies

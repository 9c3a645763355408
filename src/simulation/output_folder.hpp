// Makes ready for a run's results. For one rank only.
#pragma once

#include <filesystem>

#include "case/case.hpp"

namespace curlew {

/// Creates the folder, saves the case as it is run, and removes an earlier run's summary and report.
void prepare_output_folder(const std::filesystem::path& folder, const CaseSettings& settings);

/// Throws an InputError if a result would take the place of one of the case's inputs.
void refuse_to_overwrite_input(const CaseSettings& settings, const std::filesystem::path& folder);

}  // namespace curlew

// The copy of its case that a run leaves with its results. For one rank only.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "simulation/case.hpp"
#include "simulation/storage/run_files.hpp"

namespace curlew::simulation {

/// case.toml, case.2.toml and so on, from 1. A run takes the first that is free.
std::string saved_case_name(int number);
void save_case(const std::filesystem::path& path, const CaseSettings& settings);

/// Whether a run wrote the file, though the user may have edited it since.
bool is_a_saved_case(const std::filesystem::path& path);
/// Whether there is a file that the user has written or edited, as there may be with `--out .`.
bool is_a_users_case(const std::filesystem::path& path);

/// The manifest of a run that saves its case as `saved_case`. The summary comes last, since its presence
/// means that all other results are there.
Manifest manifest_for(const CaseSettings& settings, const std::string& saved_case);
/// The manifest of the run in a folder. If missing, it is rebuilt from the saved case, without `case_file`.
std::optional<Manifest> manifest_in(const std::filesystem::path& folder);

}  // namespace curlew::simulation

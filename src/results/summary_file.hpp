#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include "results/json.hpp"

namespace curlew::results {

inline constexpr std::string_view summary_name = "summary.json";

void save_summary(const std::filesystem::path& folder, const Json& summary);
/// Throws an InputError if no run has ended in that folder.
Json read_summary(const std::filesystem::path& folder);

/// Whether all of the run's results have been written, converged or not.
bool has_run_to_its_end(const Json& summary);

/// The JSON as indented text, with a final newline.
std::string text_of(const Json& value);

}  // namespace curlew::results

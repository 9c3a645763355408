#pragma once

#include <filesystem>

#include "case/case.hpp"
#include "core/log.hpp"

namespace curlew {

inline constexpr std::string_view report_name = "report.html";

/// Draws the page from the summary and the results in the folder. It has no script, and loads nothing. If it
/// cannot be written, that is a warning: the results themselves are safe by then.
void write_report(const CaseSettings& settings, const std::filesystem::path& folder, Log& log);

}  // namespace curlew

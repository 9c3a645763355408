#pragma once

#include "core/log.hpp"
#include "results/dataset.hpp"
#include "results/json.hpp"

namespace curlew::report {

inline constexpr std::string_view report_name = "report.html";
/// The report's figures as data, with the axes of each result's table.
inline constexpr std::string_view figures_name = "report.json";

struct ReportContent {
  std::string title;
  const std::string& case_text;
  const results::Json& summary;
  const std::vector<results::Dataset>& results;
  std::vector<results::Chapter> chapters;  ///< which come before the results
};

/// The page has no script, and loads nothing. If it cannot be written, that is only a warning, since the
/// results themselves are safe by then.
void write_report(const ReportContent& content, const std::filesystem::path& folder, Log& log);

}  // namespace curlew::report

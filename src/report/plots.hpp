// The figures that suit each kind of result, from its files in a folder.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "case/case.hpp"
#include "report/axis.hpp"
#include "results/result_table.hpp"

namespace curlew {

/// Of a larger file, a sample is drawn, so that the report takes no time beside the run.
inline constexpr std::int64_t most_plotted_bytes = 1 << 24;

/// Those of these columns that the table has, over time. Each is named by what precedes its unit.
std::string plot_traces(const ResultTable& table, const Axis& axis, const std::vector<std::string>& columns);

/// A run that has not finished has only its traces.
std::string plot_monitor(const MonitorSettings& monitor, int ports, bool has_finished,
                         const std::filesystem::path& folder);

std::string plot_particles(const std::string& name, const std::filesystem::path& folder);
std::string plot_clusters(const std::string& name, const std::filesystem::path& folder);
std::string plot_fit(const std::string& name, const std::filesystem::path& folder);
std::string plot_flux_slice(const TallySettings& tally, const std::filesystem::path& folder);

}  // namespace curlew

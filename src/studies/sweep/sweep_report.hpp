// What a sweep keeps of each run, and the table and the report on them all. For one rank only.
#pragma once

#include <nlohmann/json.hpp>

#include "results/json.hpp"
#include "simulation/case.hpp"
#include "studies/sweep/sweep_points.hpp"

namespace curlew::studies {

inline constexpr const char* sweep_table_name = "sweep.csv";

/// The lines of a run's charts, and its modes.
results::Json curves_for_a_sweep(const std::vector<results::Dataset>& results);

/// `records` has each point's "status", its "curves" if it has ended, and its "error" if it has failed.
void write_sweep_report(const SweepPlan& plan, const std::vector<results::Json>& records,
                        const simulation::CaseSettings& settings, results::Json summary,
                        const std::filesystem::path& folder, Log& log);

}  // namespace curlew::studies

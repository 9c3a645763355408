#pragma once

#include "monitors/monitor_case.hpp"
#include "monitors/resonance/resonance_report.hpp"

namespace curlew::monitors {

/// The `resonances` monitor of a model that nothing excites, which finds every mode in its band.
MonitorRecipe mode_finder(const std::string& name, const ResonancesSettings& settings);

}  // namespace curlew::monitors

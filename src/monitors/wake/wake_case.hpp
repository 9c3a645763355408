// The keys of a `wake` monitor.
#pragma once

#include "monitors/monitor_case.hpp"

namespace curlew::monitors {

/// All but the bunch, which the monitors of a case share.
struct WakeSettings {
  Point test_offset;
  Origin origin;  ///< of that offset
  double length;
  int frequencies;
};

std::vector<config::Key> wake_keys();
void add_bunch(const config::Table& table, em::EmSettings& em);
WakeSettings read_wake_settings(const config::Table& table, const em::BunchSettings& bunch);

}  // namespace curlew::monitors

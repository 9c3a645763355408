#include "monitors/monitor.hpp"

namespace curlew {

std::unique_ptr<Monitor> make_monitor(const MonitorSettings& settings, const Solver& solver) {
  return std::visit([&](const auto& kind) { return make_monitor(settings, kind, solver); }, settings.kind);
}

}  // namespace curlew

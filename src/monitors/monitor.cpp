#include "monitors/monitor.hpp"

namespace curlew {

std::unique_ptr<Monitor> make_monitor(const MonitorSettings& settings, const Subject& subject) {
  return std::visit([&](const auto& kind) { return make_monitor(settings, kind, subject); }, settings.kind);
}

}  // namespace curlew

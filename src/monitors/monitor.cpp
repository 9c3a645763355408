#include "monitors/monitor.hpp"

namespace curlew {

std::unique_ptr<Monitor> make_monitor(const MonitorSettings& settings, const Solver& solver,
                                      ParticleMeters* particles) {
  return std::visit(
      [&](const auto& kind) {
        if constexpr (requires { make_monitor(settings, kind, solver, particles); }) {
          return make_monitor(settings, kind, solver, particles);
        } else {
          return make_monitor(settings, kind, solver);
        }
      },
      settings.kind);
}

}  // namespace curlew

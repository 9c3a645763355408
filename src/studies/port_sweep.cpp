#include "studies/port_sweep.hpp"

#include <fmt/format.h>

namespace curlew {

std::vector<Monitor*> PortSweep::start_later_pass(int pass) {
  std::vector<Port>& ports = simulation().model().feeds->ports;
  log().info(fmt::format("driving port {} of {}", pass + 1, ports.size()));
  for (Port& port : ports) port.stop_driving();
  ports.at(pass).drive(settings().em.sources.front().waveform, 1);
  simulation().solver().clear();

  std::vector<Monitor*> monitors;
  Log quiet;
  for (std::size_t i = 0; i < settings().monitors.size(); ++i) {
    if (settings().monitors[i].requirements({}).passes <= pass) continue;
    monitors.push_back(simulation().monitors()[i]);
    monitors.back()->plan(simulation().grid(), quiet);
  }
  return monitors;
}

}  // namespace curlew

#include "studies/port_sweep.hpp"

#include <fmt/format.h>

namespace curlew::studies {

std::vector<monitors::Monitor*> PortSweep::start_later_pass(int pass) {
  std::vector<em::Port>& ports = simulation().model().excitations->ports;
  log().info(fmt::format("driving port {} of {}", pass + 1, ports.size()));
  for (em::Port& port : ports) port.stop_driving();
  ports.at(pass).drive(settings().em.sources.front().waveform, 1);
  simulation().solver().clear();

  std::vector<monitors::Monitor*> monitors;
  Log quiet;
  for (std::size_t i = 0; i < settings().monitors.size(); ++i) {
    if (settings().monitors[i].requirements({}).passes <= pass) continue;
    monitors.push_back(simulation().monitors()[i]);
    monitors.back()->plan(simulation().grid(), quiet);
  }
  return monitors;
}

}  // namespace curlew::studies

#pragma once

#include <fmt/format.h>

#include "studies/transient.hpp"

namespace curlew::studies {

/// Drives each port in turn, with a pass for each. The first pass is a transient study's, whose source is the
/// pulse into the first port. Only the monitors that ask for more passes take part in the others.
class PortSweep final : public TransientStudy {
 public:
  using TransientStudy::TransientStudy;

 private:
  std::vector<monitors::Monitor*> start_later_pass(int pass) override {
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
};

}  // namespace curlew::studies

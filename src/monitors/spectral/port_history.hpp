#pragma once

#include <vector>

#include "em/ports/port_spectra.hpp"
#include "monitors/sample_log.hpp"
#include "monitors/tail_fit.hpp"

namespace curlew::monitors {

/// The ports' voltages and currents, and the drive, at each sample of a RingDownRecord's history. They are
/// few enough to keep, so a fit can complete them in hindsight, and at complex frequencies too.
class PortHistory {
 public:
  /// The DFTs at one frequency.
  struct Response {
    std::vector<em::PortPhasors> ports;
    Complex drive;
  };

  /// `ports` reads them, and must outlive it.
  PortHistory(const dg::Discretisation& space, const em::PortSpectra& ports);

  // All ranks must call these.
  /// Takes each sample in turn, from the one after the start.
  void add(double time, double drive);
  void collect() { log_.collect(); }
  void serialize(const checkpoint::State& state);

  Response at(const TailFit& fit, const signal::RingDown::Filter& filter, double hertz) const;

 private:
  const em::PortSpectra* ports_;
  SampleLog log_;
  std::vector<double> drive_{0};
};

}  // namespace curlew::monitors

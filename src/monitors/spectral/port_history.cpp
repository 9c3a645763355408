#include "monitors/spectral/port_history.hpp"

#include "monitors/ring_down_record.hpp"

namespace curlew::monitors {

PortHistory::PortHistory(const dg::Discretisation& space, const em::PortSpectra& ports)
    : ports_(&ports), log_(space, ports.signal_count()) {
  log_.add();  // the start has no weight in the DFTs
}

void PortHistory::add(double time, double drive) {
  if (std::ssize(drive_) == RingDownRecord::history_length) return;
  ports_->sample(time, log_.add());
  drive_.push_back(drive);
}

void PortHistory::serialize(const checkpoint::State& state) {
  log_.serialize(state, "ports");
  state.common("drive", drive_);
}

PortHistory::Response PortHistory::at(const TailFit& fit, const signal::RingDown::Filter& filter,
                                      double hertz) const {
  const signal::RingDown& ring_down = fit.ring_down;
  const int width = log_.width();
  return {ports_->phasors_of(ring_down.spectra(filter, log_.rows(0, fit.last + 1), width, width), hertz),
          ring_down.spectra(filter, std::span(drive_).first(fit.last + 1), 1, 1).front()};
}

}  // namespace curlew::monitors

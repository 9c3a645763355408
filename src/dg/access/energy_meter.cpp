#include "dg/access/energy_meter.hpp"

#include "dg/time/system.hpp"

namespace curlew::dg {

EnergyMeter::EnergyMeter(const Solver& solver, Poles poles)
    : solver_(&solver), poles_(poles), result_(solver.space().device, 1, device::Memory::pinned) {}

void EnergyMeter::measure(double* joules) const {
  solver_->visit([&](const auto& system) {
    if (poles_ == Poles::left_out) {
      return system.op.field_product(system.state, system.state, system.column, joules);
    }
    system.op.inner_product(system.state, system.state, system.column, joules);
  });
}

double EnergyMeter::total_joules() const {
  measure(result_.data());
  solver_->space().device.stream().synchronize();
  return solver_->space().ranks.sum(*result_.data());
}

}  // namespace curlew::dg

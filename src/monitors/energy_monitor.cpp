#include "maxwell/energy_meter.hpp"
#include "monitors/time_series.hpp"

namespace curlew {
namespace {

class EnergyMonitor final : public TimeSeries {
 public:
  EnergyMonitor(const MonitorSettings& settings, const Solver& solver, ParticleMeters* particles)
      : TimeSeries(settings,
                   particles != nullptr ? std::vector<std::string>{"field_J", "kinetic_J"}
                                        : std::vector<std::string>{"field_J"},
                   solver.space()),
        meter_(solver),
        particles_(particles) {}

 private:
  void measure(double* row) const override {
    meter_.measure(row);
    if (particles_ != nullptr) particles_->measure_kinetic_energy(row + 1);
  }

  EnergyMeter meter_;
  ParticleMeters* particles_;
};

}  // namespace

std::unique_ptr<Monitor> make_monitor(const MonitorSettings& settings, const EnergySettings& /*kind*/,
                                      const Subject& subject) {
  return subject.solver.space().ranks.make_together(
      [&] { return std::make_unique<EnergyMonitor>(settings, subject.solver, subject.particles); });
}

}  // namespace curlew

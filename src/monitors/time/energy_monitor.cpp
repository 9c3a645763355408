#include "dg/access/energy_meter.hpp"
#include "monitors/monitor_case.hpp"
#include "monitors/time/time_series.hpp"

namespace curlew::monitors {
namespace {

class EnergyMonitor final : public TimeSeries {
 public:
  EnergyMonitor(const MonitorSettings& settings, const Subject& subject)
      : TimeSeries(settings,
                   {{"energy", "J",
                     subject.particles != nullptr ? std::vector<std::string>{"field_J", "kinetic_J"}
                                                  : std::vector<std::string>{"field_J"}}},
                   subject.space()),
        meter_(subject.solver),
        particles_(subject.particles) {}

 private:
  void measure(double /*seconds*/, double* row) const override {
    meter_.measure(row);
    if (particles_ != nullptr) particles_->measure_kinetic_energy(row + 1);
  }

  dg::EnergyMeter meter_;
  ParticleMeters* particles_;
};

}  // namespace

MonitorType energy_monitor() {
  const auto read = [](const config::Table& /*table*/, const MonitorContext& context) {
    return MonitorRecipe{TimeSeries::requirements(context.settings, 1),
                         maker_of<EnergyMonitor>(context.settings)};
  };
  return {"energy",      "The energy of the fields, and of any particles, against time.",
          {every_key()}, read,
          nullptr,       {.at_an_angle = true, .with_a_phase = true}};
}

}  // namespace curlew::monitors

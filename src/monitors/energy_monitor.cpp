#include "maxwell/energy_meter.hpp"
#include "monitors/time_series.hpp"

namespace curlew {
namespace {

class EnergyMonitor final : public TimeSeries {
 public:
  EnergyMonitor(const MonitorSettings& settings, const Solver& solver)
      : TimeSeries(settings, {"field_J"}, solver.space()), meter_(solver) {}

 private:
  void measure(double* row) const override { meter_.measure(row); }

  EnergyMeter meter_;
};

}  // namespace

std::unique_ptr<Monitor> make_monitor(const MonitorSettings& settings, const EnergySettings& /*kind*/,
                                      const Solver& solver) {
  return solver.space().ranks.make_together(
      [&] { return std::make_unique<EnergyMonitor>(settings, solver); });
}

}  // namespace curlew

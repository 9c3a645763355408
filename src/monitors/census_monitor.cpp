#include "monitors/time_series.hpp"

namespace curlew {
namespace {

class CensusMonitor final : public TimeSeries {
 public:
  CensusMonitor(const MonitorSettings& settings, const Solver& solver, ParticleMeters& particles)
      : TimeSeries(settings, particles.census_columns(), solver.space()), particles_(particles) {}

 private:
  void measure(double* row) const override { particles_.take_census(row); }

  ParticleMeters& particles_;
};

}  // namespace

std::unique_ptr<Monitor> make_monitor(const MonitorSettings& settings, const CensusSettings& /*kind*/,
                                      const Subject& subject) {
  return subject.solver.space().ranks.make_together(
      [&] { return std::make_unique<CensusMonitor>(settings, subject.solver, *subject.particles); });
}

}  // namespace curlew

#include "maxwell/point_sampler.hpp"
#include "monitors/time_series.hpp"

namespace curlew {
namespace {

class ProbeMonitor final : public TimeSeries {
 public:
  ProbeMonitor(const MonitorSettings& settings, const Solver& solver,
               const std::optional<PointInElement>& point)
      : TimeSeries(settings,
                   {"Ex_V_per_m", "Ey_V_per_m", "Ez_V_per_m", "Hx_A_per_m", "Hy_A_per_m", "Hz_A_per_m"},
                   solver.space()),
        sampler_(solver, {point}) {}

 private:
  void measure(double* row) const override { sampler_.sample(row); }

  PointSampler sampler_;
};

}  // namespace

std::unique_ptr<Monitor> make_monitor(const MonitorSettings& settings, const ProbeSettings& kind,
                                      const Subject& subject) {
  const Discretisation& space = subject.solver.space();
  const std::optional<PointInElement> point = locate(kind.position, kind.origin, space.part, space.ranks);
  return space.ranks.make_together(
      [&] { return std::make_unique<ProbeMonitor>(settings, subject.solver, point); });
}

}  // namespace curlew

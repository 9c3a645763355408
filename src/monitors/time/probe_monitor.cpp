#include "dg/access/point_sampler.hpp"
#include "em/beam/bunch.hpp"
#include "monitors/monitor_case.hpp"
#include "monitors/time/time_series.hpp"

namespace curlew::monitors {
namespace {

class ProbeMonitor final : public TimeSeries {
 public:
  /// `bunch` may be null.
  ProbeMonitor(const MonitorSettings& settings, const dg::Solver& solver,
               const std::optional<mesh::PointInElement>& point, const Point& position,
               const em::Bunch* bunch, em::Known known)
      : TimeSeries(settings,
                   {{"E", "V/m", {"Ex_V_per_m", "Ey_V_per_m", "Ez_V_per_m"}, "E_V_per_m"},
                    {"H", "A/m", {"Hx_A_per_m", "Hy_A_per_m", "Hz_A_per_m"}, "H_A_per_m"}},
                   solver.space()),
        sampler_(solver, {point}),
        position_(position),
        bunch_(bunch),
        known_(known) {}

 private:
  void measure(double /*seconds*/, double* row) const override { sampler_.sample(row); }

  void complete(double seconds, std::span<double> row) const override {
    if (bunch_ == nullptr) return;
    const EH<double> own = bunch_->field_of(known_, position_, seconds);
    for (int i = 0; i < field_components; ++i) row[i] += (i < 3 ? own.E : own.H)[i % 3];
  }

  dg::PointSampler sampler_;
  Point position_;
  const em::Bunch* bunch_;
  em::Known known_;
};

MonitorRecipe read_probe(const config::Table& table, const MonitorContext& context) {
  const auto make = [settings = context.settings, position = table["position"].point(),
                     origin = table["position"].origin()](const Subject& subject) {
    const dg::Discretisation& space = subject.space();
    const std::optional<mesh::PointInElement> point = mesh::locate(position, origin, space.part, space.ranks);
    const em::Bunch* const bunch = subject.excitations.bunch.get();
    const auto known = static_cast<em::Known>(space.ranks.sum(
        bunch != nullptr && point ? static_cast<int>(bunch->tube().known_in(point->element)) : 0));
    return space.ranks.make_together([&] {
      return std::make_unique<ProbeMonitor>(settings, subject.solver, point, position, bunch, known);
    });
  };
  const auto requirements = [of_series = TimeSeries::requirements(context.settings, field_components),
                             position = table["position"].point()](const config::RunSize& size) {
    config::Requirements needs = of_series(size);
    needs.position = position;
    return needs;
  };
  return {requirements, make};
}

}  // namespace

MonitorType probe_monitor() {
  return {"probe",
          "E and H at a point, against time.",
          {{"position", "3 lengths",
            "The probe's position. On a face, the element that comes first in the mesh is read."},
           every_key()},
          read_probe,
          nullptr,
          {.with_a_phase = true, .with_a_bunch = true}};
}

}  // namespace curlew::monitors

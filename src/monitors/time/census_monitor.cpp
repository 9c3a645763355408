#include "monitors/monitor_case.hpp"
#include "monitors/time/time_series.hpp"

namespace curlew::monitors {
namespace {

std::vector<results::Variable> census_variables(const ParticleMeters& particles) {
  std::vector<results::Variable> all{
      {.label = "particles", .columns = {"injected", "alive", "absorbed"}, .is_compared = false}};
  if (particles.drive_the_field()) all.push_back(results::unplotted("", "gauss_law_error"));
  return all;
}

class CensusMonitor final : public TimeSeries {
 public:
  CensusMonitor(const MonitorSettings& settings, const Subject& subject)
      : TimeSeries(settings, census_variables(*subject.particles), subject.space()),
        particles_(*subject.particles) {}

 private:
  void measure(double /*seconds*/, double* row) const override { particles_.take_census(row); }

  ParticleMeters& particles_;
};

}  // namespace

MonitorType census_monitor() {
  const auto read = [](const config::Table& table, const MonitorContext& context) {
    if (!context.has_particles) table["type"].fail("the case has no [[particles]] to count.");
    // The counts have few digits, so the disk estimate takes them as one column.
    return MonitorRecipe{TimeSeries::requirements(context.settings, 1, false),
                         maker_of<CensusMonitor>(context.settings)};
  };
  return {"census", "The numbers of particles in a mesh, against time.", {every_key()}, read};
}

}  // namespace curlew::monitors

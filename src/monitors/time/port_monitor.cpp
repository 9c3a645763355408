// A port's voltage and current against time.
#include "em/sources/port_case.hpp"
#include "monitors/monitor_case.hpp"
#include "monitors/time/time_series.hpp"

namespace curlew::monitors {
namespace {

class PortMonitor final : public TimeSeries {
 public:
  PortMonitor(const MonitorSettings& settings, const em::PortMode& port, const Subject& subject)
      : TimeSeries(settings, {{"voltage", "V", {"voltage_V"}}, {"current", "A", {"current_A"}}},
                   subject.space()),
        solver_(subject.solver),
        port_(subject.excitations.ports.at(port.port)),
        mode_(port.mode) {}

 private:
  void measure(double seconds, double* row) const override {
    solver_.refresh_ghosts(seconds);
    port_.read(mode_, row);
  }

  /// The port's current flows out of the mesh.
  void complete(double /*seconds*/, std::span<double> row) const override {
    const double volts = solver_.space().scales.metres() * std::sqrt(port_.pieces().count());
    const double turns = std::sqrt(port_.lines()[mode_].shape_factor());
    row[0] *= volts * turns;
    row[1] = 0 - row[1] * volts * dg::Scales::h_unit / turns;  // which leaves no -0 in the file
  }

  const dg::Solver& solver_;
  const em::Port& port_;
  int mode_;
};

MonitorRecipe read_port_monitor(const config::Table& table, const MonitorContext& context) {
  if (context.em.ports.empty()) table["type"].fail("the case has no [[port]] to watch.");
  const em::PortMode port = em::read_port_mode(table, context.em);
  return {TimeSeries::requirements(context.settings, 2), maker_of<PortMonitor>(context.settings, port)};
}

}  // namespace

MonitorType port_monitor() {
  return {"port",
          "A port's voltage, and its current into the mesh, against time.",
          {{"port", "integer", "The port's number, counted from 1.", "1"}, em::mode_key(), every_key()},
          read_port_monitor,
          nullptr,
          {.at_an_angle = true, .with_a_phase = true, .with_a_bunch = true}};
}

}  // namespace curlew::monitors

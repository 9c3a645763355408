#include <algorithm>

#include "dg/space/model_symmetry.hpp"
#include "monitors/spectral/spectral_monitor.hpp"
#include "monitors/spectrum_case.hpp"

namespace curlew::monitors {
namespace {

/// On the TF/SF surface itself, the monitor takes that surface's orientation, to read the scattered field.
dg::Surface surface_for(const GroupName& name, const Subject& subject) {
  dg::Surface surface(name, subject.solver.space());
  const std::optional<em::TfsfSource>& wave = subject.excitations.tfsf;
  return wave && wave->surface().is_same_as(surface) ? wave->surface() : surface;
}

class PowerMonitor final : public SpectralMonitor {
 public:
  static constexpr auto escape = PowerSinks::Escape::measured;

  PowerMonitor(const std::string& name, const dg::Frequencies& wanted, const GroupName& surface,
               const Subject& subject)
      : SpectralMonitor({name,
                         {results::frequency_axis},
                         {results::Variable{"power", "W", {"power_W"}}.measured_as(results::Measure::power)}},
                        wanted, subject, escape),
        surface_(surface_for(surface, subject)),
        spectra_(follow(surface_)),
        copies_(symmetry_of(space()).copies) {}

 private:
  /// The floor below which changes do not count, relative to the total power.
  double negligible_power() {
    double most = excitations().tfsf ? excitations().tfsf->intensity() * surface_.sheet().area() / 100 : 0;
    for (const PowerSinks::Budget& budget : budgets()) {
      if (budget.is_known()) most = std::max(most, budget.heat() + budget.escaped);
    }
    for (const std::vector<em::PortPhasors>& ports : port_phasors()) {
      most = std::max(most, incident_power(ports));
    }
    return 1e-3 * most;
  }

  std::vector<Watched> watch() override {
    const double floor = negligible_power();
    std::vector<Watched> watched;
    for (const double watts : power_through(*spectra_)) {
      watched.push_back({watts, std::max(std::abs(watts), floor)});
    }
    return watched;
  }

  /// A current's supplied power is masked by its own near field, so only the escaping power is checked: a
  /// closed surface must carry all of it, or none.
  void check(const std::vector<double>& watts, Log& log) {
    const bool has_one_way_out = surface_.is_closed() && !surface_.sheet().is_flat() &&
                                 !surface_.has_outer_faces() && excitations().ports.empty() &&
                                 !sinks().makes_heat() &&
                                 excitations().current_count + (excitations().tfsf ? 1 : 0) == 1;
    const double floor = negligible_power();
    const std::vector<std::vector<em::PortPhasors>> ports = port_phasors();
    Worst imbalance;
    Worst gain;
    const std::vector<PowerSinks::Budget> spent = budgets();
    for (std::size_t i = 0; i < spent.size(); ++i) {
      const PowerSinks::Budget& budget = spent[i];
      if (!budget.is_known()) continue;
      if (excitations().drives_ports_alone()) {
        imbalance.note(budget.mismatch(accepted_power(ports[i])) / incident_power(ports[i]), hertz()[i]);
        gain.note(-accepted_power(ports[i]) / incident_power(ports[i]), hertz()[i]);
      } else if (has_one_way_out && floor > 0) {
        imbalance.note(
            std::min(std::abs(watts[i]), budget.mismatch(watts[i])) / std::max(budget.escaped, floor),
            hertz()[i]);
      }
    }
    check_balance(imbalance, log);
    check_passivity(gain, log);
  }

  bool finish(Log& log) override {
    const std::vector<double> watts = power_through(*spectra_);
    check(watts, log);
    const double peak = std::abs(std::ranges::max(watts, {}, [](double each) { return std::abs(each); }));
    set_reference_powers(std::vector(watts.size(), std::max(peak, negligible_power())));
    space().ranks.on_root([&] {
      results::ResultTable& table = own_result().start_values();
      for (std::size_t i = 0; i < watts.size(); ++i) {
        table.add_row(std::array{hertz()[i], copies_ * watts[i]});
      }
    });
    return true;
  }

  dg::Surface surface_;
  std::unique_ptr<dg::SurfaceSpectra> spectra_;
  int copies_;  // of the mesh in the whole model
};

}  // namespace

MonitorType power_monitor() {
  const auto read = [](const config::Table& table, const MonitorContext& context) {
    const GroupName surface = read_response_surface(table, context.em);
    const dg::Frequencies frequencies = read_frequencies(table, context.em);
    return spectral_recipe<PowerMonitor>(surface_requirements(frequencies, surface, context), frequencies,
                                         context.settings.name, frequencies, surface);
  };
  return {"power",
          "The mean power through a surface, against frequency.",
          {{"surface", "name or number", "The surface that the power crosses."}, frequencies_key()},
          read,
          nullptr,
          {.at_an_angle = true}};
}

}  // namespace curlew::monitors

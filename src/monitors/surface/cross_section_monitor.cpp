#include <algorithm>

#include "monitors/convergence.hpp"
#include "monitors/spectral/spectral_monitor.hpp"
#include "monitors/spectrum_case.hpp"

namespace curlew::monitors {
namespace {

/// Scattering is the scattered field's flux, and absorption the heat in media, walls and ports. The optical
/// theorem gives their sum independently, as a check.
class CrossSectionMonitor final : public SpectralMonitor {
 public:
  static constexpr auto escape = PowerSinks::Escape::left_out;

  CrossSectionMonitor(const std::string& name, const dg::Frequencies& wanted, const GroupName& surface,
                      const Subject& subject)
      : SpectralMonitor(
            {name,
             {results::frequency_axis},
             {results::Variable{"cross-section", "m²", {"scattering_m2", "absorption_m2", "extinction_m2"}}
                  .measured_as(results::Measure::power),
              results::Variable{"backscatter", "m²", {"backscatter_m2"}}.measured_as(
                  results::Measure::power)}},
            wanted, subject, escape),
        surface_(surface, space(), excitations()),
        spectra_(follow(surface_.surface())) {}

 private:
  struct Areas {
    double scattering, absorption, backscatter;
    double forward_extinction;
    double doubt;  ///< of the absorption

    double extinction() const { return scattering + absorption; }
  };

  std::vector<double> power_taken_from(const em::PlaneWave& wave, const dg::LayerStack& layers) {
    std::vector<dg::SurfaceSpectra::ComplexVector> incident(hertz().size());
    for (int i = 0; i < std::ssize(incident); ++i) {
      incident[i] = 1 / std::norm(drive(i)) * drive(i) * wave.phasor();
    }
    return spectra_->extinction(layers, wave.direction, incident);
  }

  std::vector<Areas> areas() {
    const em::TfsfSource& light = excitations().tfsf.value();
    const em::PlaneWave& wave = light.first_wave();
    const double area_per_watt = surface_.copies() / light.intensity();
    const std::vector<double> scattered = power_through(*spectra_);
    const auto fields = far_field(*spectra_, surface_, {wave.direction, -wave.direction});
    const std::vector<std::vector<em::PortPhasors>> ports = port_phasors();
    const std::vector<PowerSinks::Budget> spent = budgets();
    const dg::LayerStack* const layers = surface_.layers();
    const std::vector<double> taken =
        layers != nullptr ? power_taken_from(wave, *layers) : std::vector<double>{};
    std::vector<Areas> all(hertz().size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      Areas& own = all[i];
      own = {area_per_watt * scattered[i], area_per_watt * (spent[i].heat() - accepted_power(ports[i])),
             2 * two_pi * surface_.intensity(fields[2 * i + 1]) / light.intensity(),
             surface_.extinction(wave, fields[2 * i], hertz()[i]), area_per_watt * spent[i].doubt};
      if (layers != nullptr) own.forward_extinction = area_per_watt * taken[i];
      // Lossy layers make heat of their own, and a run that release 0.1 began may lack the sums.
      if (spent[i].is_known() && (layers == nullptr || layers->is_lossless())) continue;
      own.absorption = own.forward_extinction - own.scattering;
      own.doubt = 0;
    }
    return all;
  }

  void advise(Log& log) const override { surface_.point_out_strays(name(), log); }

  std::vector<Watched> watch() override {
    std::vector<Watched> watched;
    for (const Areas& own : areas()) {
      const double scattering = std::max(own.scattering, surface_.faint_area());
      constexpr double minor = 0.05;
      // Changes within the doubt do not count, since a longer run would not end them.
      const double absorption =
          std::max({own.absorption, minor * scattering, own.doubt / Convergence::tolerance});
      watched.insert(watched.end(), {{own.scattering, scattering},
                                     {own.absorption, absorption},
                                     {own.backscatter, std::max(own.backscatter, scattering)}});
    }
    return watched;
  }

  bool finish(Log& log) override {
    const std::vector<Areas> all = areas();
    Worst imbalance;
    Worst gain;
    for (std::size_t i = 0; i < all.size(); ++i) {
      // The forward field is linear in the numerical noise, while the other areas are quadratic in it.
      const double scale = std::max(all[i].extinction(), 1e4 * surface_.faint_area());
      imbalance.note(std::abs(all[i].forward_extinction - all[i].extinction()) / scale, hertz()[i]);
      gain.note((all[i].scattering - all[i].forward_extinction) / scale, hertz()[i]);
    }
    set_reference_powers(surface_.powers_of_echo(std::ranges::max(all, {}, &Areas::scattering).scattering,
                                                 excitations(), hertz()));
    check_balance(imbalance, log);
    check_passivity(gain, log);
    if (surface_.layers() == nullptr || surface_.layers()->is_lossless()) check_heat(budgets(), log);
    space().ranks.on_root([&] {
      results::ResultTable& table = own_result().start_values();
      for (std::size_t i = 0; i < all.size(); ++i) {
        table.add_row(std::array{hertz()[i], all[i].scattering, all[i].absorption, all[i].extinction(),
                                 all[i].backscatter});
      }
    });
    return true;
  }

  RadiatingSurface surface_;
  std::unique_ptr<dg::SurfaceSpectra> spectra_;
};

}  // namespace

MonitorType cross_sections_monitor() {
  const auto read = [](const config::Table& table, const MonitorContext& context) {
    if (context.em.sources.size() != 1 || !context.em.has_incident_wave()) {
      table["type"].fail(
          "cross-sections are those for one plane wave. Give the case that, and no other source.");
    }
    const GroupName surface = table["surface"].group_name();
    const dg::Frequencies frequencies = read_frequencies(table, context.em);
    return spectral_recipe<CrossSectionMonitor>(surface_requirements(frequencies, surface, context),
                                                frequencies, context.settings.name, frequencies, surface);
  };
  return {"cross_sections",
          "The scattering, absorption and backscatter cross-sections for a plane wave.",
          {RadiatingSurface::key(), frequencies_key()},
          read};
}

}  // namespace curlew::monitors

#include "simulation/model/approximations.hpp"

namespace curlew::simulation {
namespace {

struct Approximations {
  int started_in_format;
  dg::Precision precision;
  em::MaterialFits::Fits fits;
  std::vector<std::optional<signal::Pulse>> pulses;  ///< by source

  explicit Approximations(const CaseSettings& settings)
      : started_in_format(settings.started_in_format),
        precision(settings.solver.precision),
        fits(settings.em.material_fits.fits()) {
    for (const em::SourceSettings& source : settings.em.sources) {
      pulses.push_back(source.waveform.chosen_shape());
    }
  }

  void serialize(const checkpoint::State& state) {
    state.common("approximations", started_in_format, precision, fits, pulses);
  }

  /// Format 1 stores none of the choices, so they are made again as release 0.1 made them.
  void migrate_from_format_1(const CaseSettings& settings) {
    started_in_format = 1;
    if (!settings.solver.is_precision_given) precision = dg::Precision::float32;
    fits = settings.em.material_fits.fits_of_format_1();
    for (std::optional<signal::Pulse>& pulse : pulses) {
      if (pulse) pulse->is_baseband = false;
    }
  }

  void apply_to(CaseSettings& settings) const {
    settings.started_in_format = started_in_format;
    settings.solver.precision = precision;
    settings.em.material_fits.replace(fits, settings.em.materials);
    for (std::size_t number = 0; em::SourceSettings & source : settings.em.sources) {
      if (const std::optional<signal::Pulse>& pulse = pulses.at(number++)) {
        source.waveform = {*pulse, source.waveform.origin()};
      }
    }
  }
};

}  // namespace

void save_approximations(const CaseSettings& settings, const checkpoint::State& checkpoint) {
  Approximations(settings).serialize(checkpoint);
}

CaseSettings as_started(CaseSettings settings, const checkpoint::State& checkpoint) {
  Approximations chosen(settings);
  const bool are_stored = checkpoint.version() >= 2;
  if (are_stored) chosen.serialize(checkpoint);
  checkpoint.ranks().together([&] {
    if (!are_stored) chosen.migrate_from_format_1(settings);
    chosen.apply_to(settings);
  });
  return settings;
}

}  // namespace curlew::simulation

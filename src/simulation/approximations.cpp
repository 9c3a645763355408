#include "simulation/approximations.hpp"

namespace curlew {

// Argument-dependent lookup finds these only in the namespace of their types.
void serialize(auto& archive, Band& band) { archive(band.low, band.high); }
void serialize(auto& archive, Pulse& pulse) { archive(pulse.band, pulse.edge_deviations, pulse.is_baseband); }

void serialize(auto& archive, FittedPole& pole) {
  archive(pole.kind, pole.strength, pole.frequency, pole.damping, pole.skew, pole.factor);
}

void serialize(auto& archive, PoleFit& fit) {
  archive(fit.band, fit.permittivity, fit.poles, fit.largest_error, fit.typical_error, fit.loss_error,
          fit.largest_error_hertz, fit.loss_error_hertz);
}

namespace {

struct Approximations {
  int started_in_format;
  Precision precision;
  MaterialFits::Fits fits;
  std::vector<std::optional<Pulse>> pulses;  ///< by source

  explicit Approximations(const CaseSettings& settings)
      : started_in_format(settings.started_in_format),
        precision(settings.solver.precision),
        fits(settings.em.material_fits.fits()) {
    for (const SourceSettings& source : settings.em.sources) {
      const auto* const pulse = source.waveform.as<Pulse>();
      pulses.push_back(pulse != nullptr ? std::optional(*pulse) : std::nullopt);
    }
  }

  void keep(const State& state) {
    state.common("approximations", started_in_format, precision, fits, pulses);
  }

  /// Format 1 stores none of the choices, so they are made again as release 0.1 made them.
  void migrate_from_format_1(const CaseSettings& settings) {
    started_in_format = 1;
    if (!settings.solver.is_precision_given) precision = Precision::float32;
    fits = settings.em.material_fits.fits_of_format_1();
    for (std::optional<Pulse>& pulse : pulses) {
      if (pulse) pulse->is_baseband = false;
    }
  }

  void apply_to(CaseSettings& settings) const {
    settings.started_in_format = started_in_format;
    settings.solver.precision = precision;
    settings.em.material_fits.replace(fits, settings.em.materials);
    for (std::size_t number = 0; SourceSettings & source : settings.em.sources) {
      if (const std::optional<Pulse>& pulse = pulses.at(number++)) {
        source.waveform = {*pulse, source.waveform.origin()};
      }
    }
  }
};

}  // namespace

void save_approximations(const CaseSettings& settings, const State& checkpoint) {
  Approximations(settings).keep(checkpoint);
}

CaseSettings as_started(CaseSettings settings, const State& checkpoint) {
  Approximations chosen(settings);
  const bool are_stored = checkpoint.version() >= 2;
  if (are_stored) chosen.keep(checkpoint);
  checkpoint.ranks().together([&] {
    if (!are_stored) chosen.migrate_from_format_1(settings);
    chosen.apply_to(settings);
  });
  return settings;
}

}  // namespace curlew

#include "em/sources/plane_wave_source.hpp"

#include "em/sources/excitations.hpp"
#include "em/sources/source_case.hpp"

namespace curlew::em {
namespace {

SourceSettings read_plane_wave(const config::Table& table, const EmSettings& /*em*/) {
  const config::Value polarization = table["polarization"];
  PlaneWave wave{table["surface"].group_name(), table["direction"].direction(),
                 polarization.direction(),      table["amplitude"].positive(quantity::electric_field),
                 table["ellipticity"].number(), polarization.origin()};
  constexpr double typing = 0.01;
  const double along = dot(wave.polarization, wave.direction);
  if (std::abs(along) > typing) {
    polarization.fail(R"(E must be at right angles to "direction". Change one of them.)");
  }
  wave.polarization = 1 / std::sqrt(1 - along * along) * (wave.polarization - along * wave.direction);

  signal::Waveform waveform = read_waveform(table);
  if (std::abs(wave.ellipticity) > 1) {
    table["ellipticity"].fail("this is the minor axis over the major, so it lies between -1 and 1.");
  }
  if (wave.ellipticity != 0 && !waveform.is_steady()) {
    const auto* const given = waveform.as<signal::Pulse>();
    const auto pulse = given != nullptr ? signal::Pulse::for_any_lag(given->band) : std::nullopt;
    if (!pulse) {
      table["ellipticity"].fail(
          R"(an elliptical wave needs a "frequency", or a "band" whose ends are within a factor of 7.)");
    }
    waveform = {*pulse, waveform.origin()};
  }
  return plane_wave_drive(wave, waveform, table.origin());
}

}  // namespace

SourceSettings plane_wave_drive(const PlaneWave& wave, const signal::Waveform& waveform,
                                const Origin& origin) {
  const auto add = [wave](const SourceSettings& source, Excitations& excitations, dg::Solver& /*solver*/,
                          Log& /*log*/) {
    excitations.plane_waves.push_back({wave, source.waveform});
  };
  return {.waveform = waveform,
          .origin = origin,
          .add = add,
          .requirements = {.needs_constant_background = true,
                           .lags_the_pulse = wave.ellipticity != 0,
                           .surfaces = {wave.surface},
                           .partition = config::Requirements::Partition::faces_uncut},
          .is_incident_wave = true};
}

SourceType plane_wave_source() {
  return {"plane_wave",
          "A plane wave, which enters through a total-field/scattered-field (TF/SF) surface.",
          {{"surface", "name or number",
            "The closed TF/SF surface. The total field is inside it, and the scattered field outside."},
           {"direction", "3 numbers", "The direction of propagation."},
           {"polarization", "3 numbers", "The direction of E, or of the major axis of its ellipse."},
           {"ellipticity", "number",
            "The minor axis over the major: 1 is right-handed circular, and -1 left-handed.", "0"},
           {"amplitude", "electric field", "The amplitude of E, in V/m.", "1"}},
          read_plane_wave};
}

}  // namespace curlew::em

#include "maxwell/feeds.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "maxwell/sources.hpp"
#include "mesh/partition.hpp"

namespace curlew {
namespace {

std::string describe(const PortLine& line, double hertz) {
  const PortMode& mode = line.mode();
  if (mode.family == PortMode::Family::lumped) return fmt::format("lumped, {:.4g} ohm", line.resistance());
  const std::string second = format_quantity(line.cutoff_frequency(mode.next_cutoff, hertz), "Hz");
  if (mode.family == PortMode::Family::tem) {
    return fmt::format("a TEM mode of {:.4g} ohm; the next starts at {}", line.line_impedance(hertz).real(),
                       second);
  }
  return fmt::format("a {} mode from {}; the next starts at {}",
                     mode.family == PortMode::Family::te ? "TE" : "TM",
                     format_quantity(line.cutoff_frequency(mode.cutoff, hertz), "Hz"), second);
}

void point_out_modes(const Port& port, int number, const Band& band, Log& log) {
  const PortLine& line = port.line();
  const double first = line.cutoff_frequency(line.mode().cutoff, band.centre());
  const double second = line.cutoff_frequency(line.mode().next_cutoff, band.centre());
  if (first > 0 && band.low <= first) {
    log.warn(
        fmt::format("port {} is below cutoff up to {}, and carries no power there. Start the band higher, or "
                    "check length_unit.",
                    number, format_quantity(first, "Hz")));
  }
  if (second < band.high) {
    log.warn(
        fmt::format("port {} carries a second mode from {} on. It is neither measured nor matched, so any "
                    "power that goes into it counts as lost.",
                    number, format_quantity(second, "Hz")));
  }
}

}  // namespace

Feeds::Feeds(Solver& solver, const std::vector<SourceSettings>& sources,
             const std::vector<PortSettings>& port_settings, const std::optional<Band>& band, Log& log) {
  for (const PortSettings& settings : port_settings) {
    const Port& port = ports.emplace_back(solver, settings, band);
    const auto number = static_cast<int>(ports.size());
    log.info(fmt::format("port {}: {}", number,
                         describe(port.line(), band ? band->centre() : 1 / solver.space().scales.seconds())));
    if (band) point_out_modes(port, number, *band, log);
    driven_elements.insert(driven_elements.end(), port.elements().begin(), port.elements().end());
  }

  std::vector<SourceSettings> waves;
  for (const SourceSettings& source : sources) {
    if (std::holds_alternative<PlaneWave>(source.shape)) {
      waves.push_back(source);
    } else if (const auto* drive = std::get_if<PortDrive>(&source.shape)) {
      ports.at(drive->port).drive(source.waveform, drive->power);
    } else {
      ++current_count;
      for (const int element : add_source(solver, source)) driven_elements.push_back(element);
    }
  }
  if (waves.empty()) return;
  illumination.emplace(solver, waves);
  for (const SurfaceFace& own : illumination->surface().own_faces()) {
    driven_elements.push_back(own.face.element.value());
  }
}

void bond_feeds(const std::vector<SourceSettings>& sources, const std::vector<PortSettings>& ports,
                Mesh& mesh) {
  for (const SourceSettings& source : sources) {
    if (const auto* wave = std::get_if<PlaneWave>(&source.shape)) bond_across(wave->surface, mesh);
  }
  for (const PortSettings& port : ports) bond_along(port.surface, mesh);
}

}  // namespace curlew

#include "em/sources/excitations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "em/ports/port_polarity.hpp"

namespace curlew::em {
namespace {

std::string describe(const PortLine& line, double hertz) {
  const PortMode& mode = line.mode();
  if (mode.family == PortMode::Family::lumped) {
    return fmt::format("lumped, {:.4g} ohm", line.line_impedance(hertz).real());
  }
  const std::string second = format_quantity(line.cutoff_frequency(mode.next_cutoff, hertz), "Hz");
  if (mode.family == PortMode::Family::tem) {
    return fmt::format("a TEM mode of {:.4g} ohm; the next starts at {}", line.line_impedance(hertz).real(),
                       second);
  }
  return fmt::format("a {} mode from {}; the next starts at {}",
                     mode.family == PortMode::Family::te ? "TE" : "TM",
                     format_quantity(line.cutoff_frequency(mode.cutoff, hertz), "Hz"), second);
}

std::string place_of(const std::vector<mesh::EdgeKey>& terminal) {
  const mesh::EdgeKey& middle = terminal[terminal.size() / 2];
  Point place = 0.5 * (middle.end(0) + middle.end(1));
  const double round_off = 1e-9 * norm(middle.end(1) - middle.end(0));
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(place[axis]) < round_off) place[axis] = 0;
  }
  return format_point(place);
}

std::string describe_sign(const PortMode& mode, const PortBranches& branches) {
  if (branches.empty()) {
    return mode.polarization ? "; E points along " + format_point(*mode.polarization) : "";
  }
  return fmt::format("{}; positive at {} m, negative at {} m",
                     branches.size() > 1 ? fmt::format(", over {} gaps in parallel", branches.size()) : "",
                     place_of(branches.front().positive), place_of(branches.front().negative));
}

void point_out_modes(const Port& port, int number, const Band& band, Log& log) {
  const PortLine& line = port.line();
  const double first = line.cutoff_frequency(line.mode().cutoff, band.centre());
  const double second = line.cutoff_frequency(line.mode().next_cutoff, band.centre());
  if (const double lowest = line.lowest_useful_frequency(band.centre()); first > 0 && band.low <= lowest) {
    log.warn(
        fmt::format("port {} is below cutoff up to {}, and its results up to {} are neither converged nor "
                    "checked. Start the band higher, or check length_unit.",
                    number, format_quantity(first, "Hz"), format_quantity(lowest, "Hz")));
  }
  if (second < band.high) {
    constexpr double alike = 1.01;
    log.warn(fmt::format(
        "port {} carries a second mode from {} on{}. It is neither measured nor matched, so any "
        "power that goes into it counts as lost.",
        number, format_quantity(second, "Hz"), second < alike * first ? ", the other polarisation" : ""));
  }
}

void point_out_far_plane(const PortSettings& port, int number, const Bounds& mesh, Log& log) {
  if (std::abs(port.reference_offset) <= norm(mesh.max - mesh.min)) return;
  log.warn(
      fmt::format("the reference plane of port {} is {} away, which is more than the mesh is long. A bare "
                  "number is in length_unit.",
                  number, format_quantity(port.reference_offset, "m")));
}

std::vector<Port> make_ports(dg::Solver& solver, const std::vector<PortSettings>& settings,
                             const std::optional<Band>& band, int started_in_format, Log& log) {
  const dg::Discretisation& space = solver.space();
  const double hertz = band ? band->centre() : 1 / space.scales.seconds();
  std::vector<dg::Surface> surfaces;
  surfaces.reserve(settings.size());
  for (const PortSettings& port : settings) surfaces.emplace_back(port.surfaces, space);
  const bool is_older = started_in_format == 1;
  const std::vector<PortBranches> branches = is_older ? std::vector<PortBranches>(settings.size())
                                                      : find_port_branches(settings, surfaces, space, hertz);
  if (is_older && !settings.empty()) {
    log.info("ports: they keep the shapes and signs with which release 0.1 started this run");
  } else if (!std::ranges::all_of(branches, std::ranges::empty)) {
    log.info(fmt::format("ports: {}", polarity_rule));
  }

  std::vector<Port> ports;
  for (int i = 0; i < std::ssize(settings); ++i) {
    const Port& port = ports.emplace_back(space, settings[i], surfaces[i],
                                          is_older ? std::nullopt : std::optional(branches[i]));
    log.info(fmt::format("port {}: {}{}", i + 1, describe(port.line(), hertz),
                         describe_sign(port.line().mode(), branches[i])));
    if (band) point_out_modes(port, i + 1, *band, log);
    point_out_far_plane(settings[i], i + 1, space.part.outline.bounds, log);
  }
  Port::connect(ports, solver, band);
  return ports;
}

}  // namespace

Excitations::Excitations(dg::Solver& solver, const std::vector<PortSettings>& port_settings,
                         const std::optional<Band>& band, Log& log, int started_in_format)
    : ports(make_ports(solver, port_settings, band, started_in_format, log)) {
  for (const Port& port : ports) {
    for (const mesh::LocalFace& face : port.faces()) driven_elements.push_back(face.element.value());
  }
}

void Excitations::add_sources(dg::Solver& solver, const std::vector<SourceSettings>& sources, Log& log) {
  for (const SourceSettings& source : sources) source.add(source, *this, solver, log);
  if (plane_waves.empty()) return;
  tfsf.emplace(solver, plane_waves);
  for (const dg::SurfaceFace& own : tfsf->surface().own_faces()) {
    driven_elements.push_back(own.face.element.value());
  }
}

Excitations Excitations::in_column(dg::Solver& column, const SourceSettings& source, Log& log) const {
  Excitations own = *this;
  for (Port& port : own.ports) port.move_to_column(column.column_index());
  own.plane_waves.clear();
  source.add(source, own, column, log);
  if (own.tfsf) own.tfsf->aim(column, own.plane_waves);
  return own;
}

std::complex<double> Excitations::delivered(std::optional<int> port, double hertz) const {
  if (port) return ports[*port].launched(hertz);
  return std::polar(1.0, tfsf ? -two_pi * hertz * tfsf->delay_at_origin() : 0);
}

}  // namespace curlew::em

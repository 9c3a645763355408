#include "em/ports/port_advice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.hpp"
#include "em/modes/cross_section.hpp"

namespace curlew::em {
namespace {

std::string describe(const PortLine& line, double hertz) {
  const ModeTable& mode = line.table();
  if (mode.has_cutoff) {
    return fmt::format("a {} mode from {}", mode.name, format_quantity(line.cutoff(), "Hz"));
  }
  const double index = mode.propagation(hertz).imag() * si::c0 / (two_pi * hertz);
  const bool is_plain = mode.name == "TEM" || mode.name.ends_with(')');
  return fmt::format(
      "a {} mode of {:.4g} ohm{}", mode.name, line.line_impedance(hertz).real(),
      is_plain ? "" : fmt::format(", with an effective permittivity of {:.4g}", index * index));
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

void log_modes(const Port& port, int number, int first_in_s, double hertz, Log& log) {
  const PortModel& model = port.model();
  if (port.settings().is_lumped()) {
    return log.info(fmt::format("port {}: lumped, {:.4g} ohm{}", number,
                                port.lines().front().line_impedance(hertz).real(), model.sign));
  }
  const double next =
      std::ssize(model.modes) > model.listed ? model.modes[model.listed].cutoff : model.next_cutoff;
  for (int mode = 0; mode < model.listed; ++mode) {
    const bool is_renumbered = model.listed > 1 || first_in_s != number;
    log.info(fmt::format("port {}{}: {}{}{}", number,
                         is_renumbered ? fmt::format(", number {} in S", first_in_s + mode) : "",
                         describe(port.lines()[mode], hertz),
                         mode + 1 == model.listed && std::isnormal(next)
                             ? "; the next starts at " + format_quantity(next, "Hz")
                             : "",
                         mode == 0 ? model.sign : ""));
  }
}

void point_out_modes(const Port& port, int number, const Band& band, Log& log) {
  const PortLine& first = port.lines().front();
  if (first.cutoff() > 0 && !first.travels(band.low) && !port.settings().is_beam_pipe) {
    log.warn(
        fmt::format("port {} is below cutoff up to {}, and its results up to {} are neither converged nor "
                    "checked. Start the band higher, or check length_unit. If it is to be a TEM line, only "
                    "one conductor reaches it.",
                    number, format_quantity(first.cutoff(), "Hz"),
                    format_quantity(first.lowest_useful_frequency(), "Hz")));
  }
  if (port.model().has_pairs && port.model().listed == 1) {
    log.warn(
        fmt::format("port {} has a pair of conductors, and S lists only a wave on the first. For their "
                    "differential and common modes, give it modes = {}.",
                    number, std::ranges::count(port.model().modes, false, &ModeTable::has_cutoff)));
  }
  for (const PortLine& line : port.lines()) {
    if (line.is_listed()) continue;
    log.info(fmt::format("port {} also carries {}, which it absorbs and S does not list", number,
                         describe(line, band.centre())));
  }
  if (port.model().next_cutoff < band.high) {
    log.warn(
        fmt::format("port {} carries further modes from {} on. They are neither measured nor matched, so any "
                    "power that goes "
                    R"(into them counts as lost. Make the port smaller, or give it more "modes".)",
                    number, format_quantity(port.model().next_cutoff, "Hz")));
  }
}

void point_out_far_plane(const PortSettings& port, int number, const Bounds& mesh, Log& log) {
  if (std::abs(port.reference_offset) <= norm(mesh.max - mesh.min)) return;
  log.warn(
      fmt::format("the reference plane of port {} is {} away, which is more than the mesh is long. A bare "
                  "number is in length_unit.",
                  number, format_quantity(port.reference_offset, "m")));
}

/// The direction in which a field points as a whole, if it has one.
std::optional<Point> direction_of(const FaceField& field) {
  Point sum{};
  double square = 0;
  for (const Point& value : field) {
    sum = sum + value;
    square += dot(value, value);
  }
  const double least =
      suitable_share *
      std::max(norm(sum), suitable_share * std::sqrt(square * static_cast<double>(field.size())));
  const auto* const axis =
      std::ranges::find_if(preferred_axes, [&](const Point& each) { return dot(sum, each) > least; });
  return axis == preferred_axes.end() ? std::nullopt : std::optional(*axis);
}

}  // namespace

std::string describe_sign(const PortModel& model, const PortSettings& settings,
                          const PortBranches& branches) {
  if (branches.empty()) {
    const std::optional<Point> direction = settings.direction || model.fields.empty()
                                               ? settings.direction
                                               : direction_of(model.fields.front()[0]);
    return direction ? "; E points along " + format_point(*direction) : "";
  }
  if (model.has_pairs && model.listed > 1) {
    return fmt::format("; its positive conductor is at {} m", place_of(branches.front().positive));
  }
  return fmt::format("{}; positive at {} m, negative at {} m",
                     branches.size() > 1 ? fmt::format(", over {} gaps in parallel", branches.size()) : "",
                     place_of(branches.front().positive), place_of(branches.front().negative));
}

void describe_part(const PortSettings& part, Log& log) {
  const LumpedCircuit& circuit = part.circuit.value();
  const std::string name = std::visit([](const auto& own) { return fmt::format("lumped part \"{}\"", own); },
                                      part.surfaces.front().number_or_name);
  std::vector<std::string> values;
  for (const auto& [value, unit] :
       {std::pair{circuit.resistance, "ohm"}, {circuit.inductance, "H"}, {circuit.capacitance, "F"}}) {
    if (value) values.push_back(format_quantity(*value, unit));
  }
  log.info(fmt::format("{}: {}", name,
                       fmt::join(values, circuit.is_series ? " in series with " : " in parallel with ")));
  if (constexpr double huge = 1e-3;
      std::max(circuit.inductance.value_or(0), circuit.capacitance.value_or(0)) > huge) {
    log.warn(fmt::format(R"({} is an open or a short at any radio frequency. A bare number is in henries or )"
                         R"(farads: write "3 nH" or "1 pF".)",
                         name));
  }
}

void describe_ports(std::span<const Port> ports, const std::optional<Band>& band,
                    const dg::Discretisation& space, Log& log) {
  for (int number = 1, in_s = 1; const Port& port : ports) {
    log_modes(port, number, in_s, band ? band->centre() : port.model().modes.front().hertz.back(), log);
    if (band) point_out_modes(port, number, *band, log);
    point_out_far_plane(port.settings(), number++, space.part.outline.bounds, log);
    in_s += port.model().listed;
  }
}

}  // namespace curlew::em

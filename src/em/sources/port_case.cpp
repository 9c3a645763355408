#include "em/sources/port_case.hpp"

#include "em/sources/excitations.hpp"
#include "em/sources/source_case.hpp"

namespace curlew::em {
namespace {

std::optional<Vec3<double>> find_direction(const config::Table& table, const std::string& key) {
  const std::optional<config::Value> value = table.find(key);
  return value ? std::optional(value->direction()) : std::nullopt;
}

config::Key offset_key() {
  return {"reference_offset", "length", "How far the S-parameters' reference plane lies into the mesh.", "0"};
}

}  // namespace

std::vector<config::Section> port_sections(const std::vector<PortType>& types) {
  return config::sections_of(
      {"port",
       "[[port]]",
       "A port that nothing drives is a matched load.",
       {{"surface", "names or numbers",
         "The port's surface. A waveguide or Floquet port is one flat piece on the outside of the mesh. "
         "The pieces of a lumped port are in parallel."}}},
      types);
}

PortType waveguide_port() {
  const auto read = [](const config::Table& table) {
    constexpr int most_modes = 40;
    return PortSettings{.kind = PortSettings::Kind::waveguide,
                        .surfaces = table["surface"].group_names(),
                        .direction = find_direction(table, "polarization"),
                        .reference_offset = table["reference_offset"].quantity(quantity::length),
                        .modes = static_cast<int>(table["modes"].integer(1, most_modes))};
  };
  return {
      "waveguide",
      "The end of a waveguide or transmission line. It has the modes of its cross-section, whatever media "
      "and conductors that holds.",
      {{"modes", "integer",
        "How many modes S lists, up to 40. Any others that travel are absorbed and reported.", "1"},
       offset_key(),
       {"polarization", "3 numbers",
        "The direction of E. It sets the mode's sign, and picks among degenerate modes. By default, a TEM "
        "mode's signal conductor is positive, and other modes take the first suitable one of y, x and z."}},
      read};
}

PortType lumped_port() {
  const auto read = [](const config::Table& table) {
    return PortSettings{.kind = PortSettings::Kind::lumped,
                        .surfaces = table["surface"].group_names(),
                        .resistance = table["resistance"].positive(quantity::resistance),
                        .direction = find_direction(table, "direction")};
  };
  return {"lumped",
          "A resistive gap between two terminals.",
          {{"resistance", "resistance", "The port's resistance, in ohms.", "50"},
           {"direction", "3 numbers",
            "The direction of E, from the positive terminal. It sets the port's sign or, if the port joins "
            "no two conductors, the direction of a uniform current."}},
          read};
}

PortType floquet_port() {
  const auto read = [](const config::Table& table) {
    constexpr int most_modes = 100;
    const std::optional<config::Value> modes = table.find("modes");
    return PortSettings{
        .kind = PortSettings::Kind::floquet,
        .surfaces = table["surface"].group_names(),
        .reference_offset = table["reference_offset"].quantity(quantity::length),
        .modes = modes ? std::optional(static_cast<int>(modes->integer(1, most_modes))) : std::nullopt};
  };
  return {
      "floquet",
      "One end of a periodic cell. Its modes are TE and then TM of each diffraction order.",
      {{"modes", "integer", "How many modes S lists, up to 100. By default, all that travel in the band."},
       offset_key()},
      read};
}

SourceSettings port_drive(const PortMode& port, double watts, const signal::Waveform& waveform,
                          const Origin& origin) {
  const auto add = [=](const SourceSettings& source, Excitations& excitations, dg::Solver& /*solver*/,
                       Log& /*log*/) {
    excitations.ports.at(port.port).drive(port.mode, source.waveform, watts);
  };
  return {.waveform = waveform, .origin = origin, .add = add, .port = port};
}

PortMode read_port_mode(const config::Table& table, const EmSettings& em) {
  const int port = static_cast<int>(table["port"].integer(1, std::ssize(em.ports))) - 1;
  return {port, static_cast<int>(table["mode"].integer(1, em.ports[port].plain_modes())) - 1};
}

config::Key mode_key() {
  return {"mode", "integer", "Which of that port's `modes`, from 1. A Floquet port has TE and TM.", "1"};
}

SourceType port_source() {
  const auto read = [](const config::Table& table, const EmSettings& em) {
    if (em.ports.empty()) table["type"].fail("the case has no [[port]] to drive.");
    return port_drive(read_port_mode(table, em), table["power"].positive(quantity::power),
                      read_waveform(table), table.origin());
  };
  return {"port",
          "An incident wave at a port.",
          {{"port", "integer", "The number of the port to drive, from 1.", "1"},
           mode_key(),
           {"power", "power", "The mean power of the incident wave, in W.", "1"}},
          read};
}

}  // namespace curlew::em

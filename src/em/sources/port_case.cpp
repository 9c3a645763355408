#include "em/sources/port_case.hpp"

#include "em/sources/excitations.hpp"
#include "em/sources/source_case.hpp"

namespace curlew::em {
namespace {

std::optional<Vec3<double>> find_direction(const config::Table& table, const std::string& key) {
  const std::optional<config::Value> value = table.find(key);
  return value ? std::optional(value->direction()) : std::nullopt;
}

}  // namespace

std::vector<config::Section> port_sections(const std::vector<PortType>& types) {
  return config::sections_of(
      {"port",
       "[[port]]",
       "A port that nothing drives is a matched load.",
       {{"surface", "names or numbers",
         "The port's surface. A waveguide port is one flat piece on the outside of the mesh. "
         "The pieces of a lumped port are in parallel."}}},
      types);
}

PortType waveguide_port() {
  const auto read = [](const config::Table& table) {
    return PortSettings{.surfaces = table["surface"].group_names(),
                        .direction = find_direction(table, "polarization"),
                        .reference_offset = table["reference_offset"].quantity(quantity::length)};
  };
  return {
      "waveguide",
      "The end of a waveguide or transmission line. It uses the lowest mode of its cross-section.",
      {{"reference_offset", "length", "How far the S-parameters' reference plane lies into the guide.", "0"},
       {"polarization", "3 numbers",
        "The direction of E. It sets the mode's sign, and picks among degenerate modes. By default, a TEM "
        "mode's signal conductor is positive, and other modes take the first suitable one of y, x and z."}},
      read};
}

PortType lumped_port() {
  const auto read = [](const config::Table& table) {
    return PortSettings{.surfaces = table["surface"].group_names(),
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

SourceSettings port_drive(int port, double watts, const signal::Waveform& waveform, const Origin& origin) {
  const auto add = [=](const SourceSettings& source, Excitations& excitations, dg::Solver& /*solver*/,
                       Log& /*log*/) { excitations.ports.at(port).drive(source.waveform, watts); };
  return {.waveform = waveform, .origin = origin, .add = add, .port = port};
}

SourceType port_source() {
  const auto read = [](const config::Table& table, const EmSettings& em) {
    if (em.ports.empty()) table["type"].fail("the case has no [[port]] to drive.");
    return port_drive(static_cast<int>(table["port"].integer(1, std::ssize(em.ports))) - 1,
                      table["power"].positive(quantity::power), read_waveform(table), table.origin());
  };
  return {"port",
          "An incident wave at a port.",
          {{"port", "integer", "The number of the port to drive, from 1.", "1"},
           {"power", "power", "The mean power of the incident wave, in W.", "1"}},
          read};
}

}  // namespace curlew::em

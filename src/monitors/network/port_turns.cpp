#include "monitors/network/port_turns.hpp"

#include <fmt/format.h>

#include <numeric>

#include "em/ports/port_setup.hpp"
#include "em/sources/port_case.hpp"
#include "monitors/monitor_case.hpp"

namespace curlew::monitors {
namespace {

em::Incidence read_incidence(const config::Table& table, const em::EmSettings& em) {
  if (std::ranges::count(em.ports, em::PortSettings::Kind::floquet, &em::PortSettings::kind) == 0) {
    table.refuse_any({"theta", "phi"}, "this is for Floquet ports, and the case has none.");
  }
  const em::Incidence incidence{table["theta"].angle(), table["phi"].angle(), table["band"].band().high};
  if (constexpr double steepest = 85.001; std::abs(incidence.theta) > steepest / 360 * two_pi) {
    table["theta"].fail(
        R"(it may be 85 deg at most, since the time step shrinks as 1 - sin(theta). Write degrees as in "30 deg".)");
  }
  return incidence;
}

/// Other monitors see the turns that are known before the mesh, which are all but those of diffracted orders.
std::vector<std::string> suffixes_of(const std::vector<int>& driven,
                                     const std::vector<em::PortSettings>& ports) {
  std::vector<std::string> suffixes;
  for (const int port : driven) {
    for (int mode = 1; mode <= ports[port].plain_modes(); ++mode) {
      suffixes.push_back(suffixes.empty() ? ""
                                          : fmt::format("_port{}{}", port + 1,
                                                        mode > 1 ? fmt::format("_mode{}", mode) : ""));
    }
  }
  return suffixes;
}

}  // namespace

std::vector<int> read_drive(const config::Table& table, const em::EmSettings& em) {
  std::vector<int> ports;
  const std::optional<config::Value> drive = table.find("drive");
  if (!drive) {
    ports.resize(em.ports.size());
    std::iota(ports.begin(), ports.end(), 0);
    return ports;
  }
  for (const config::Value& item : drive->list()) {
    const int port = static_cast<int>(item.integer(1, std::ssize(em.ports))) - 1;
    if (std::ranges::find(ports, port) != ports.end()) {
      item.fail("this port is listed twice. Each takes one turn.");
    }
    ports.push_back(port);
  }
  if (ports.empty()) drive->fail("the list is empty. Give at least one port, or leave it out to drive all.");
  return ports;
}

void add_port_turns(const config::Table& table, em::EmSettings& em) {
  if (em.ports.empty()) table["type"].fail("the case has no [[port]]. Add one for each way in.");
  require_sole_drive(table, em, "drives each port in turn");
  em.incidence = read_incidence(table, em);
  const signal::Waveform pulse{signal::Pulse::for_ports(table["band"].band()), table["band"].origin()};
  const std::vector<int> driven = read_drive(table, em);
  em.sources.push_back(em::port_drive({driven.front()}, 1, pulse, table.origin()));
  em.turns.suffixes = suffixes_of(driven, em.ports);
  em.turns.rough_count = 0;
  for (const int port : driven) em.turns.rough_count += em.ports[port].modes.value_or(2);
  em.turns.plan = [driven, pulse, origin = table.origin(),
                   ports = em::PortCase{em.ports, {}, em.incidence}](const dg::Discretisation& space) {
    const std::vector<int> counts = listed_modes(ports, space);
    std::vector<em::Turn> turns, diffracted;
    for (const int port : driven) {
      const int first = std::reduce(counts.begin(), counts.begin() + port);
      for (int mode = 0; mode < counts[port]; ++mode) {
        (mode < ports.ports[port].plain_modes() ? turns : diffracted)
            .push_back({em::port_drive({port, mode}, 1, pulse, origin),
                        fmt::format("port {}{}", port + 1,
                                    counts[port] > 1 ? fmt::format(", mode {}", mode + 1) : ""),
                        first + mode});
      }
    }
    turns.insert(turns.end(), diffracted.begin(), diffracted.end());
    return turns;
  };
}

}  // namespace curlew::monitors

#include "monitors/network/network_files.hpp"

#include <fmt/format.h>

#include "monitors/network/network_forms.hpp"

namespace curlew::monitors {
namespace {

constexpr const char *of_conductors = "_conductors", *of_mixed_modes = "_mixed";

/// None if each port has one mode.
std::vector<std::string> names_of(const NetworkLayout& layout, bool are_conductors) {
  const em::Port* const first = layout.listed.front().port;
  if (layout.listed.back().port - first + 1 == layout.size()) return {};
  std::vector<std::string> names;
  for (const auto& [port, line, first_signal] : layout.listed) {
    const std::int64_t mode = line - port->lines().data();
    const std::int64_t conductors = std::ssize(line->table().samples.front().currents);
    const bool is_conductor = are_conductors && mode < conductors && conductors <= port->model().listed;
    names.push_back(fmt::format("port {}, {}", port - first + 1,
                                is_conductor ? fmt::format("conductor {}", mode + 1) : line->table().name));
  }
  return names;
}

}  // namespace

std::vector<config::ResultFile> NetworkFiles::list(const std::vector<em::PortSettings>& ports,
                                                   bool is_whole) const {
  std::vector<config::ResultFile> files{{name + ".csv"}};
  if (!std::ranges::all_of(ports, &em::PortSettings::is_lumped)) files.push_back({of_modes()});
  if (!is_whole) return files;
  int count = 0;
  for (const em::PortSettings& port : ports) count += port.modes.value_or(0);
  const bool is_counted =
      std::ranges::all_of(ports, [](const em::PortSettings& port) { return port.modes.has_value(); });
  const auto add = [&](const std::string& stem) {
    files.push_back({is_counted ? io::touchstone_path("", stem, count).string() : stem + ".snp"});
  };
  add(name);
  const auto has_several = [](const em::PortSettings& port) {
    return port.kind == em::PortSettings::Kind::waveguide && port.modes > 1;
  };
  if (std::ranges::none_of(ports, has_several)) return files;
  add(name + of_conductors);
  add(name + of_mixed_modes);
  return files;
}

void NetworkFiles::clear(const std::filesystem::path& folder, int modes) const {
  std::filesystem::remove(io::touchstone_path(folder, name, modes));
}

io::NetworkPoint NetworkFiles::as_asked(const io::NetworkPoint& modal) const {
  if (reference_ohms.empty()) return modal;
  return renormalised(modal, reference_ohms.size() == 1
                                 ? std::vector(modal.impedances.size(), reference_ohms.front())
                                 : reference_ohms);
}

void NetworkFiles::write(const std::vector<io::NetworkPoint>& modal, const NetworkLayout& layout,
                         const std::filesystem::path& folder) const {
  const auto write_as = [&](const std::string& stem, const io::TouchstoneHead& head, const auto& form_of) {
    std::vector<io::NetworkPoint> points(modal.size());
    std::ranges::transform(modal, points.begin(), form_of);
    write_touchstone(points, io::touchstone_path(folder, stem, layout.size()), head);
  };
  io::TouchstoneHead head{.names = names_of(layout, false)};
  if (!reference_ohms.empty()) head.waves = "renormalised to the reference impedance";
  write_as(name, head, [&](const io::NetworkPoint& point) { return as_asked(point); });

  constexpr double usual_ohms = 50;
  const double ohms = reference_ohms.size() == 1 ? reference_ohms.front() : usual_ohms;
  if (has_several_conductors(layout.listed)) {
    write_as(name + of_conductors, {"of each conductor against the ground", names_of(layout, true)},
             [&](const io::NetworkPoint& point) { return by_conductor(point, layout.listed, ohms, false); });
  }
  if (has_pairs(layout.listed)) {
    write_as(name + of_mixed_modes, {"of the differential and common waves of each pair", head.names},
             [&](const io::NetworkPoint& point) { return by_conductor(point, layout.listed, ohms, true); });
  }
}

}  // namespace curlew::monitors

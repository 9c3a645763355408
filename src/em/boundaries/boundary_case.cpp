#include "em/boundaries/boundary_case.hpp"

namespace curlew::em {

std::vector<config::Section> boundary_sections(const std::vector<BoundaryType>& types,
                                               const std::vector<config::Key>& more) {
  std::vector<config::Section> all = sections_of(
      {"boundary",
       "[[boundary]]",
       "Outer faces that no boundary names are `pec`.",
       {{"surfaces", "names or numbers", "The surfaces that have this boundary condition."},
        {"particles",
         "",
         "What the wall does to particles that hit it. A periodic boundary wraps them round, and a `pmc` "
         "mirror plane reflects them by default.",
         "\"absorb\"",
         {"absorb", "reflect"}},
        {"symmetry", "true or false",
         "Makes a flat `pec` or `pmc` wall a mirror plane. Results and saved modes are then those of "
         "the whole model.",
         "false"},
        {"potential", "voltage",
         "Makes metal an electrode, which an ideal supply holds at this voltage. All other metal is then at "
         "0 V."}}},
      types);
  all.front().keys.insert(all.front().keys.end(), more.begin(), more.end());
  return all;
}

void read_boundary(const config::Value& value, const std::vector<BoundaryType>& types,
                   std::vector<dg::BoundarySettings>& walls, std::vector<PortSettings>& lumped_parts,
                   std::vector<ElectrodeSettings>& electrodes) {
  const config::Table table = config::Table::of_its_type(value, "boundary");
  const BoundaryType& type = type_of(table, types);
  const std::vector<GroupName> surfaces = table["surfaces"].group_names();
  const auto product = type.read(table);
  if (const auto potential = table.find("potential")) {
    constexpr Quantity a_voltage{{.volt = 1}, "a voltage", "V or kV"};
    const auto* const wall = std::get_if<dg::Boundary>(&product);
    if (wall == nullptr || !wall->is_conductor) {
      potential->fail(R"(only metal has one: a "pec" or an "impedance" wall.)");
    }
    electrodes.push_back({surfaces, potential->quantity(a_voltage), potential->origin()});
  }
  if (const auto* parts = std::get_if<std::vector<PortSettings>>(&product)) {
    lumped_parts.insert(lumped_parts.end(), parts->begin(), parts->end());
    return;
  }
  dg::Boundary& boundary =
      walls.emplace_back(dg::BoundarySettings{surfaces, std::get<dg::Boundary>(product), table.origin()})
          .boundary;
  boundary.type = type.name;
  boundary.is_symmetry_plane = table["symmetry"].flag();
  boundary.reflects_particles = table.find("particles") ? table["particles"].choice() == 1
                                                        : boundary.is_symmetry_plane && boundary.is_magnetic;
  if (boundary.is_symmetry_plane && !boundary.is_perfect()) {
    table["symmetry"].fail(R"(a mirror plane is "pec" where E crosses it, and "pmc" where E lies in it.)");
  }
}

}  // namespace curlew::em

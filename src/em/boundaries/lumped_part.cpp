#include "em/boundaries/boundary_case.hpp"

namespace curlew::em {
namespace {

std::vector<PortSettings> read_lumped_parts(const config::Table& table) {
  const LumpedCircuit circuit{table.find_positive("resistance", quantity::resistance),
                              table.find_positive("inductance", quantity::inductance),
                              table.find_positive("capacitance", quantity::capacitance),
                              table["circuit"].choice() == 1};
  if (!circuit.resistance && !circuit.inductance && !circuit.capacitance) {
    table["type"].fail(R"(give a "resistance", an "inductance" or a "capacitance".)");
  }
  table.refuse_any({"particles", "symmetry"}, "a lumped part is no wall. Leave this out.");
  const std::optional<config::Value> direction = table.find("direction");
  std::vector<PortSettings> parts;
  for (const GroupName& surface : table["surfaces"].group_names()) {
    parts.push_back({.kind = PortSettings::Kind::lumped,
                     .surfaces = {surface},
                     .direction = direction ? std::optional(direction->direction()) : std::nullopt,
                     .circuit = circuit});
  }
  return parts;
}

}  // namespace

BoundaryType lumped_part() {
  return {
      "lumped",
      "A resistor, an inductor and a capacitor, or some of them, across a gap between two conductors. Each "
      "of the "
      "`surfaces` is a part of its own.",
      {{"resistance", "resistance", "R, in ohms."},
       {"inductance", "inductance", "L, in henries."},
       {"capacitance", "capacitance", "C, in farads."},
       {"circuit", "", "How they are connected.", "\"parallel\"", {"parallel", "series"}},
       {"direction", "3 numbers", "The direction of the current, for a part that joins no two conductors."}},
      read_lumped_parts};
}

}  // namespace curlew::em

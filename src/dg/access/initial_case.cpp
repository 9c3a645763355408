#include "dg/access/initial_case.hpp"

namespace curlew::dg {

config::Section initial_section() {
  return {
      "initial",
      "[initial]",
      "A component is a formula, a number, or a number with its unit. A field that is left out starts at 0.",
      {{.name = "E",
        .kind = "3 formulas",
        .help = "The electric field, in V/m.",
        .excludes = {"file", "time"}},
       {.name = "H",
        .kind = "3 formulas",
        .help = "The magnetic field, in A/m.",
        .excludes = {"file", "time"}},
       {.name = "file",
        .kind = "path",
        .help = "A `.pvd`, `.pvtu` or `.vtu` from a `fields` monitor, instead of `E` and `H`.",
        .excludes = {"E", "H"}},
       {"time", "time", "The time of the `.pvd`'s frame to read. By default, the last."}}};
}

InitialFields read_initial(const config::Value& value) {
  const config::Table table(value, {"initial"});
  if (table.find("file") || table.find("time")) {
    mesh::SavedFrame frame{.file = table["file"].path(), .origin = table["file"].origin()};
    if (const auto time = table.find("time")) frame.time = time->quantity(quantity::time);
    return frame;
  }
  FieldFormulas formulas;
  if (const auto e = table.find("E")) formulas.E = e->three_formulas(quantity::electric_field);
  if (const auto h = table.find("H")) formulas.H = h->three_formulas(quantity::magnetic_field);
  return formulas;
}

}  // namespace curlew::dg

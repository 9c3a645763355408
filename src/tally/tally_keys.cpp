#include "tally/tally_case.hpp"

namespace curlew {

std::vector<Section> tally_sections() {
  const auto edges = [](const std::string& axis) {
    return Key{axis, "lengths", "The cells' edges along " + axis + ", ascending.",
               "",   {},        {"min", "max", "cells"}};
  };
  return {
      {"tally",
       "[[tally]]",
       "Give `tracks` or `particles`, and `grid` or `mesh`. With neither, it is on the tetrahedra of the "
       "case's `[mesh]`.",
       {{"name", "text", "Names its files.", "\"flux\""},
        {.name = "tracks", .kind = "path", .help = "A file of tracks.", .excludes = {"particles"}},
        {.name = "particles",
         .kind = "names",
         .help = "Those of the case's `[[particles]]` to score.",
         .excludes = {"tracks"}},
        {.name = "grid", .kind = "table", .help = "A rectilinear grid.", .excludes = {"mesh"}},
        {.name = "mesh",
         .kind = "path",
         .help = "A mesh, whose tetrahedra are the cells.",
         .excludes = {"grid"}},
        {"histories", "integer", "How many were run. Left out, as many as are found."},
        {"species", "names or numbers",
         "The particles that count, such as `n` or `gamma`, or MCNP's numbers for them. Left out, all."},
        {"energy_bins", "energies", "The bins' edges, ascending. Energies outside them do not count."},
        {"energy_unit", "unit", "For a file that does not state it."},
        {"response", "table", "A function of energy that turns flux into dose, or into a rate."},
        {"errors", "true or false", "Whether to find the errors, which takes most of the scoring's time.",
         "true"}}},
      {"tally.grid",
       "[[tally]] grid",
       "Give `min`, `max` and `cells`, or the edges `x`, `y` and `z`.",
       {{"min", "3 lengths", "The lowest corner."},
        {"max", "3 lengths", "The highest corner."},
        {"cells", "3 integers", "The number of cells along x, y and z."},
        edges("x"),
        edges("y"),
        edges("z")}},
      {"tally.response",
       "[[tally]] response",
       "It is held at its first and last values beyond them.",
       {{"energies", "energies", "Ascending."},
        {"values", "numbers", "One for each energy."},
        {"unit", "unit", "Of the values: an area, or a dose times one, such as `pSv cm^2` or `Gy m^2`.",
         "\"m^2\""},
        {"interpolation",
         "",
         "`log` is logarithmic in both, as is MCNP's default.",
         "\"log\"",
         {"log", "linear"}}}},
  };
}

}  // namespace curlew

#include "tally/scoring/tally_case.hpp"

namespace curlew::tally {

std::vector<config::Section> tally_sections() {
  const auto edges = [](const std::string& axis) {
    return config::Key{axis, "lengths", "The cells' edges along " + axis + ", ascending.",
                       "",   {},        {"min", "max", "cells"}};
  };
  return {
      {"tally",
       "[[tally]]",
       "Give `tracks` or `particles`, and `grid` or `mesh`. Without `grid` or `mesh`, the cells are the "
       "tetrahedra of the case's `[mesh]`.",
       {{"name", "text", "The name of the tally's output files.", "\"flux\""},
        {.name = "tracks", .kind = "path", .help = "A file of tracks.", .excludes = {"particles"}},
        {.name = "particles",
         .kind = "names",
         .help = "The sets of `[[particles]]` to score.",
         .excludes = {"tracks"}},
        {.name = "grid", .kind = "table", .help = "A rectilinear grid.", .excludes = {"mesh"}},
        {.name = "mesh",
         .kind = "path",
         .help = "A mesh, whose tetrahedra are the cells.",
         .excludes = {"grid"}},
        {"histories", "integer", "The number of histories that were run. By default, the number found."},
        {"species", "names or numbers",
         "The particles to score, such as `n` or `gamma`, or MCNP's numbers for them. By default, all."},
        {"energy_bins", "energies", "The bins' edges, ascending. Energies outside them do not count."},
        {"energy_unit", "unit", "The unit of the energies in `tracks`, if the file states none."},
        {"response", "table", "A function of energy that turns flux into dose, or into a rate."},
        {"errors", "true or false", "Whether to find statistical errors, the main cost of scoring.",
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
       "Outside `energies`, the response keeps its first or last value.",
       {{"energies", "energies", "The energies of the table, ascending."},
        {"values", "numbers", "The response at each energy."},
        {"unit", "unit", "The unit of `values`: an area, or dose × area, such as `pSv cm^2` or `Gy m^2`.",
         "\"m^2\""},
        {"interpolation", "", "`log` is log-log, which is MCNP's default.", "\"log\"", {"log", "linear"}}}},
  };
}

}  // namespace curlew::tally

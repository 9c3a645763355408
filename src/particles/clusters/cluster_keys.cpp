#include "particles/clusters/cluster_case.hpp"

namespace curlew::particles {

std::vector<config::Section> cluster_sections() {
  const std::vector<std::string> of_real{"mass", "position", "velocity"};
  const auto way = [&](const std::string& name, const std::string& help, std::vector<std::string> rivals) {
    rivals.insert(rivals.end(), of_real.begin(), of_real.end());
    return config::Key{name, "table", help, "", {}, rivals};
  };
  return {
      {"clusters",
       "[[clusters]]",
       "Identical bodies of several sites, such as molecules. `[swim]` gives their `time_step` or "
       "`tolerance`.",
       {{"name", "text", "The name of the set's output files.", "\"clusters\""},
        {"count", "integer", "The number of clusters.", "1"},
        {"sites", "tables", "The sites of one cluster. A virtual site must come after its parents."},
        {"constraints", "pairs of names", "Each pair of sites keeps the distance that it starts with.", "[]"},
        {"constraint_tolerance", "number",
         "The relative error allowed in a constraint. By default, 1e-6 in single precision and 1e-11 in "
         "double."},
        {"bath", "table", "A Langevin heat bath."},
        {"position", "3 lengths", "An offset added to the sites' positions.", "[0, 0, 0]"},
        {"position_spread", "3 lengths", "The rms widths of a Gaussian spread of `position`.", "[0, 0, 0]"},
        {"orientation",
         "",
         "`random` rotates each cluster about its centre of mass.",
         "\"given\"",
         {"given", "random"}},
        {"velocity", "3 numbers", "A velocity added to every site's, in m/s.", "[0, 0, 0]"},
        {"angular_velocity", "3 numbers", "The spin about the centre of mass, in rad/s.", "[0, 0, 0]"},
        {"every", "time",
         "The interval between rows of means, and between trajectory points. By default, 1% of the run."},
        {"trajectories", "true or false", "Whether to write the clusters' trajectories.", "false"}}},
      {"clusters.sites",
       "[[clusters]] sites",
       "Give a `mass` and a `position`, or one of the last three keys for a virtual site.",
       {{"name", "text", "The site's name: a letter, and then letters, digits or any of `_'+-.`."},
        {"charge", "number", "The site's charge, in e.", "0"},
        {"mass", "mass", "The site's mass, with a unit."},
        {"position", "3 lengths", "The site's initial position."},
        {"velocity", "3 numbers", "The initial velocity in m/s, less any part along a constraint.",
         "[0, 0, 0]"},
        way("average", "Places the site at a weighted average of others.", {"out_of_plane", "local_frame"}),
        way("out_of_plane", "Places the site at r1 + w12 r12 + w13 r13 + wx (r12 × r13).", {"local_frame"}),
        way("local_frame", "Fixes the site in a frame that other sites define.", {})}},
      {"clusters.sites.average",
       "[[clusters]] sites average",
       "",
       {{"of", "names", "Two or more parent sites."},
        {"weights", "numbers", "A weight for each parent. They sum to 1."}}},
      {"clusters.sites.out_of_plane",
       "[[clusters]] sites out_of_plane",
       "",
       {{"of", "3 names", "The parent sites 1, 2 and 3."},
        {"weights", "3 numbers", "w12, w13 and wx. The unit of wx is 1 / `length_unit`."}}},
      {"clusters.sites.local_frame",
       "[[clusters]] sites local_frame",
       "The frame's z axis is along x × y, and its y axis is then made normal to x and z.",
       {{"of", "names", "Three or more parent sites."},
        {"origin", "numbers", "The parents' weights in the frame's origin. They sum to 1."},
        {"x", "numbers", "The parents' weights in the x direction. They sum to 0."},
        {"y", "numbers", "The parents' weights in the y direction. They sum to 0."},
        {"position", "3 lengths", "The site's position in the frame."}}},
      {"clusters.bath",
       "[[clusters]] bath",
       "",
       {{"temperature", "K, or energy", "The bath's temperature, with a unit."},
        {"damping_time", "time", "The time in which friction alone slows a site by a factor of e."}}},
  };
}

}  // namespace curlew::particles

#include "particles/cluster_case.hpp"

namespace curlew {

std::vector<Section> cluster_sections() {
  const std::vector<std::string> of_real{"mass", "position", "velocity"};
  const auto way = [&](const std::string& name, const std::string& help, std::vector<std::string> rivals) {
    rivals.insert(rivals.end(), of_real.begin(), of_real.end());
    return Key{name, "table", help, "", {}, rivals};
  };
  return {
      {"clusters",
       "[[clusters]]",
       "Equal bodies of several sites. `[swim]` gives their `time_step` or `tolerance`.",
       {{"name", "text", "Names its files.", "\"clusters\""},
        {"count", "integer", "How many.", "1"},
        {"sites", "tables", "A virtual one comes after its parents."},
        {"constraints", "pairs of names", "Each pair of sites keeps the distance that it starts with.", "[]"},
        {"constraint_tolerance", "number",
         "Relative. Left out, 1e-6 in single precision and 1e-11 in double."},
        {"bath", "table", "A heat bath."},
        {"position", "3 lengths", "Is added to the sites'.", "[0, 0, 0]"},
        {"position_spread", "3 lengths", "The standard deviations of a normal distribution of that.",
         "[0, 0, 0]"},
        {"orientation",
         "",
         "`random` turns each about its centre of mass.",
         "\"given\"",
         {"given", "random"}},
        {"velocity", "3 numbers", "In m/s. It is added to the sites'.", "[0, 0, 0]"},
        {"angular_velocity", "3 numbers", "In rad/s, about the centre of mass.", "[0, 0, 0]"},
        {"every", "time",
         "Between rows of means, and points of trajectories. Left out, a hundredth of the run."},
        {"trajectories", "true or false", "Whether to write them too.", "false"}}},
      {"clusters.sites",
       "[[clusters]] sites",
       "Give a `mass` and a `position`, or one of the last three keys for a virtual site.",
       {{"name", "text", "A letter, and then letters, digits or any of `_'+-.`."},
        {"charge", "number", "In e.", "0"},
        {"mass", "mass", "With its unit."},
        {"position", "3 lengths", "At the start."},
        {"velocity", "3 numbers", "At the start, in m/s. Any part along a constraint is dropped.",
         "[0, 0, 0]"},
        way("average", "A weighted average.", {"out_of_plane", "local_frame"}),
        way("out_of_plane", "r1 + w12 r12 + w13 r13 + wx (r12 × r13).", {"local_frame"}),
        way("local_frame", "A fixed position in a frame.", {})}},
      {"clusters.sites.average",
       "[[clusters]] sites average",
       "",
       {{"of", "names", "Two or more sites."}, {"weights", "numbers", "One for each. They sum to 1."}}},
      {"clusters.sites.out_of_plane",
       "[[clusters]] sites out_of_plane",
       "",
       {{"of", "3 names", "Sites 1, 2 and 3."},
        {"weights", "3 numbers", "w12, w13, and wx in 1 over `length_unit`."}}},
      {"clusters.sites.local_frame",
       "[[clusters]] sites local_frame",
       "Its z is along x × y, and its y is then made square to both.",
       {{"of", "names", "Three or more sites."},
        {"origin", "numbers", "A weight for each. They sum to 1."},
        {"x", "numbers", "Likewise, for this direction. They sum to 0."},
        {"y", "numbers", "Likewise."},
        {"position", "3 lengths", "In the frame."}}},
      {"clusters.bath",
       "[[clusters]] bath",
       "",
       {{"temperature", "K, or energy", "With its unit."},
        {"damping_time", "time", "In which friction alone would slow a site by a factor of e."}}},
  };
}

}  // namespace curlew

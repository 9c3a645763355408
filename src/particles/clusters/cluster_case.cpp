#include "particles/clusters/cluster_case.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/constants.hpp"
#include "core/text.hpp"

namespace curlew::particles {
namespace {

using Sites = std::vector<SiteSettings>;

int site_named(const config::Value& value, const Sites& sites, const std::string& among) {
  std::vector<std::string> names;
  for (const SiteSettings& site : sites) {
    if (site.name == value.text()) return static_cast<int>(names.size());
    names.push_back(site.name);
  }
  value.fail(fmt::format("no site{} has that name.{}", among, suggestion(value.text(), names)));
}

std::vector<SiteSettings::Parent> read_parents(const config::Value& value, const Sites& earlier,
                                               std::size_t fewest) {
  std::vector<SiteSettings::Parent> parents;
  for (const config::Value& item : value.list()) {
    parents.push_back({site_named(item, earlier, " before this one"), 0, 0, 0});
  }
  for (auto parent = parents.begin(); parent != parents.end(); ++parent) {
    if (std::any_of(parents.begin(), parent, [&](const auto& other) { return other.site == parent->site; })) {
      value.fail("a site is there twice. Name each once.");
    }
  }
  if (parents.size() < fewest) value.fail(fmt::format("name at least {} sites.", fewest));
  return parents;
}

/// Reads weights that must add up to `sum`. The first absorbs any rounding error, or the site would depend on
/// the origin of the coordinates.
void set_weights(const config::Value& value, double sum, double SiteSettings::Parent::*which,
                 SiteSettings& site) {
  const std::size_t count = site.parents.size();
  std::vector<double> weights;
  for (const config::Value& item : value.list()) weights.push_back(item.number());
  if (weights.size() != count) value.fail(fmt::format("give one for each of the {} sites.", count));
  const double found = std::reduce(weights.begin(), weights.end());
  if (!(std::abs(found - sum) <= 1e-4)) {
    value.fail(fmt::format("they sum to {:.6g}, and must sum to {}.", found, sum));
  }
  weights[0] += sum - found;
  for (std::size_t i = 0; i < count; ++i) site.parents[i].*which = weights[i];
}

/// Names are restricted because they go into a CSV file unquoted.
std::string read_site_name(const config::Value& value, const Sites& earlier) {
  std::string name = value.text();
  const auto is_letter = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c & 0x80) != 0;
  };
  const auto is_allowed = [&](char c) {
    return is_letter(c) || std::string_view("0123456789_'+-.").find(c) != std::string_view::npos;
  };
  if (name.empty() || !is_letter(name[0]) || !std::all_of(name.begin(), name.end(), is_allowed)) {
    value.fail("a site's name starts with a letter, and goes on with letters, digits or any of _'+-.");
  }
  if (std::ranges::count(earlier, name, &SiteSettings::name) > 0) {
    value.fail("another site has that name. Give each its own.");
  }
  return name;
}

SiteSettings read_site(const config::Table& table, const Sites& earlier, double length_unit) {
  using Parent = SiteSettings::Parent;
  SiteSettings site{.name = read_site_name(table["name"], earlier),
                    .charge = table["charge"].number(),
                    .origin = table.origin()};
  if (const auto average = table.find("average")) {
    const config::Table own(*average, {"clusters.sites.average"});
    site.kind = SiteSettings::Kind::average;
    site.parents = read_parents(own["of"], earlier, 2);
    set_weights(own["weights"], 1, &Parent::origin, site);
  } else if (const auto beside = table.find("out_of_plane")) {
    const config::Table own(*beside, {"clusters.sites.out_of_plane"});
    own["of"].three("names");
    const std::vector<Parent> of = read_parents(own["of"], earlier, 3);
    const Vec3<double> w = own["weights"].three_numbers();
    site.kind = SiteSettings::Kind::out_of_plane;
    site.parents = {{of[0].site, 1 - w.x - w.y, -1, -1}, {of[1].site, w.x, 1, 0}, {of[2].site, w.y, 0, 1}};
    site.position.z = w.z / length_unit;
  } else if (const auto frame = table.find("local_frame")) {
    const config::Table own(*frame, {"clusters.sites.local_frame"});
    site.kind = SiteSettings::Kind::in_a_frame;
    site.parents = read_parents(own["of"], earlier, 3);
    set_weights(own["origin"], 1, &Parent::origin, site);
    set_weights(own["x"], 0, &Parent::x, site);
    set_weights(own["y"], 0, &Parent::y, site);
    site.position = own["position"].point();
  } else {
    site.mass = read_mass(table["mass"]) * si::elementary_charge / (si::c0 * si::c0);
    if (site.mass == 0) {
      table["mass"].fail(
          R"(a site without mass is virtual. Place it by "average", "out_of_plane" or "local_frame".)");
    }
    site.position = table["position"].point();
    site.velocity = table["velocity"].three_numbers();
  }
  return site;
}

std::array<int, 2> read_constraint(const config::Value& value, const ClusterSettings& so_far) {
  const std::vector<config::Value> ends = value.list();
  if (ends.size() != 2) value.fail(R"(a constraint is a pair of sites, as in ["O", "H1"].)");
  std::array pair{site_named(ends[0], so_far.sites, ""), site_named(ends[1], so_far.sites, "")};
  for (int end = 0; end < 2; ++end) {
    if (so_far.sites[pair[end]].mass == 0) {
      ends[end].fail("this site is virtual, so its parents place it and no constraint can. Constrain those.");
    }
  }
  if (so_far.sites[pair[0]].position == so_far.sites[pair[1]].position) {
    value.fail("these two start in one place. A constraint needs a length.");
  }
  std::sort(pair.begin(), pair.end());
  if (std::ranges::count(so_far.constraints, pair) > 0) value.fail("this pair is there twice. Keep one.");
  return pair;
}

}  // namespace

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

ClusterSettings read_clusters(const config::Value& value, const SwimSettings& swim,
                              const ParticleContext& context) {
  const config::Table table(value, {"clusters"});
  ClusterSettings set{.name = table["name"].result_name(),
                      .count = table["count"].integer(1, 1'000'000'000),
                      .position = table["position"].point(),
                      .position_spread = table["position_spread"].point(),
                      .velocity = table["velocity"].three_numbers(),
                      .angular_velocity = table["angular_velocity"].three_numbers(),
                      .turns_at_random = table["orientation"].choice() == 1,
                      .has_trajectories = table["trajectories"].flag(),
                      .origin = table.origin()};
  for (const config::Value& site : table["sites"].list()) {
    set.sites.push_back(read_site({site, {"clusters.sites"}}, set.sites, table.length_unit()));
  }
  if (set.sites.empty()) table["sites"].fail("the list is empty. Give at least one site with a mass.");
  for (const config::Value& pair : table["constraints"].list()) {
    set.constraints.push_back(read_constraint(pair, set));
  }
  if (const auto tolerance = table.find("constraint_tolerance")) {
    set.constraint_tolerance = tolerance->number();
    const double finest = context.is_single_precision ? 1e-6 : 1e-14;
    if (!(tolerance->number() >= finest && tolerance->number() <= 0.01)) {
      tolerance->fail(fmt::format("in this precision it must lie between {} and 0.01.", finest));
    }
  }
  if (const auto bath = table.find("bath")) {
    const config::Table own(*bath, {"clusters.bath"});
    set.bath = {si::elementary_charge * read_temperature(own["temperature"]),
                own["damping_time"].positive(quantity::time)};
  }
  if (const auto every = table.find("every")) set.every = every->positive(quantity::time);

  if (!context.has_mesh && std::isinf(swim.end_time)) {
    throw InputError(set.origin, R"(nothing ends their motion. Give "end_time" under [swim].)");
  }
  if (swim.time_step && !context.has_mesh && swim.end_time / *swim.time_step > 1e10) {
    throw InputError(set.origin,
                     "that takes over 1e10 steps. Check the units of time_step and end_time: a bare number "
                     "is in seconds.");
  }
  if (set.every && !context.has_mesh && swim.end_time / *set.every > 1e7) {
    table["every"].fail("that makes over 1e7 rows. Check its unit, and that of end_time.");
  }
  if (set.constraints.empty() && !swim.time_step && !swim.tolerance) {
    throw InputError(set.origin, R"(give "time_step" or "tolerance" under [swim].)");
  }
  return set;
}

}  // namespace curlew::particles

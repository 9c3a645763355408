// Every key of a case, described once. The reader, its suggestions and the manual all come from here.
#pragma once

#include <string>
#include <vector>

namespace curlew::schema {

struct Key {
  std::string name;
  std::string kind;      ///< for the manual: "time", "3 lengths"; empty if there are choices
  std::string help;      ///< a sentence or two
  std::string fallback;  ///< the default, as TOML; empty if there is none
  std::vector<std::string> choices;
  std::vector<std::string> excludes;  ///< keys that may not stand beside this one
};

struct Section {
  std::string path;  ///< "solver", "mesh.box"; empty for the top level
  std::string heading;
  std::string help;
  std::vector<Key> keys;

  const Key* find(const std::string& name) const;
};

/// Those of applied fields, particles and fits, of clusters and of tallies, which are among `sections`.
std::vector<Section> particle_sections();
std::vector<Section> cluster_sections();
std::vector<Section> tally_sections();

/// In the manual's order.
const std::vector<Section>& sections();

/// Null if there is none. The keys of one type of table are under, say, "monitor.probe".
const Section* find_section(const std::string& path);

}  // namespace curlew::schema

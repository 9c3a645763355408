// Each key of a case is described once. The reader, its suggestions and the manual all use that description.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace curlew::config {

struct Key {
  std::string name;
  std::string kind;      ///< for the manual: "time", "3 lengths"; empty if there are choices
  std::string help;      ///< a sentence or two
  std::string fallback;  ///< the default, as TOML; empty if there is none
  std::vector<std::string> choices;
  std::vector<std::string> excludes;  ///< keys that may not stand beside this one
  bool may_change_on_resume = false;
};

/// The same key, which a resumed run may give another value.
inline Key free_on_resume(Key key) {
  key.may_change_on_resume = true;
  return key;
}

/// The keys of one TOML table.
struct Section {
  /// "solver", "mesh.box", or for one type of table "monitor.probe". It is empty for the top level.
  std::string path;
  std::string heading;
  std::string help;
  std::vector<Key> keys;

  const Key* find(const std::string& name) const {
    const auto found = std::ranges::find(keys, name, &Key::name);
    return found == keys.end() ? nullptr : &*found;
  }
};

struct Schema {
  std::vector<Section> sections;  ///< in the manual's order

  void add(const std::vector<Section>& more) { sections.insert(sections.end(), more.begin(), more.end()); }
  const Section* find(const std::string& path) const {
    const auto found = std::ranges::find(sections, path, &Section::path);
    return found == sections.end() ? nullptr : &*found;
  }
};

/// The manual's page of keys, in Markdown.
std::string key_reference(const Schema& schema);

}  // namespace curlew::config

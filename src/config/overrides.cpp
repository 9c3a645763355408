#include <fmt/format.h>
#include <toml++/toml.h>

#include <variant>

#include "config/document.hpp"
#include "core/text.hpp"

namespace curlew::config {
namespace {

using PathStep = std::variant<std::string, std::size_t>;  // a key or an index

std::vector<PathStep> parse_path(std::string_view path, const Origin& origin) {
  const auto refuse = [&] {
    throw InputError(origin, "expected KEY=VALUE, as in solver.order=5 or material[0].permittivity=3.");
  };
  constexpr std::size_t most_steps = 16;
  std::vector<PathStep> steps;
  for (bool wants_key = true; wants_key || !path.empty();) {
    if (wants_key) {
      const std::string_view key = path.substr(0, path.find_first_of(".["));
      if (key.empty()) refuse();
      steps.emplace_back(std::string(key));
      path.remove_prefix(key.size());
    } else {
      const std::size_t close = path.find(']');
      const auto index = path.starts_with('[') && close != std::string_view::npos
                             ? to_integer(path.substr(1, close - 1)).value_or(-1)
                             : -1;
      if (index < 0) refuse();
      steps.emplace_back(static_cast<std::size_t>(index));
      path.remove_prefix(close + 1);
    }
    if (steps.size() > most_steps) refuse();
    wants_key = path.starts_with('.');
    if (wants_key) path.remove_prefix(1);
  }
  return steps;
}

/// A table whose one entry is the value.
toml::table parse_value(std::string_view text, const Origin& origin) {
  check_nesting(text, origin);
  try {
    toml::table parsed = toml::parse(fmt::format("value = {}", text));
    if (parsed.size() == 1) return parsed;
  } catch (const toml::parse_error& fault) {
    if (text.find_first_of("[{\"'") == 0) {
      throw InputError(origin, fmt::format("the value is not valid TOML: {}. Text needs quotes that survive "
                                           "the shell, and a number needs a digit before its point.",
                                           fault.description()));
    }
  }
  return toml::table{{"value", std::string(text)}};
}

/// The node that a step leads to. It becomes a copy of `filler` if it is missing, or if `replace` is set.
toml::node& take_step(toml::node& parent, const PathStep& step, const toml::node& filler, bool replace,
                      const Origin& origin) {
  if (const auto* key = std::get_if<std::string>(&step)) {
    toml::table* const table = parent.as_table();
    if (table == nullptr) {
      throw InputError(origin,
                       fmt::format("what stands before \".{}\" is not a table.{}", excerpt(*key),
                                   parent.is_array() ? " It is a list: pick one entry, as with [0]." : ""));
    }
    if (replace || !table->contains(*key)) table->insert_or_assign(*key, filler);
    return table->at(*key);
  }
  const std::size_t index = std::get<std::size_t>(step);
  toml::array* const array = parent.as_array();
  if (array == nullptr) {
    throw InputError(origin, fmt::format("what stands before [{}] is not a list.", index));
  }
  if (index > array->size()) {
    throw InputError(origin, fmt::format("the list has {}, counted from 0. Use [{}] to add one.",
                                         counted(std::ssize(*array), "entry", "entries"), array->size()));
  }
  if (index == array->size()) {
    array->push_back(filler);
  } else if (replace) {
    array->replace(array->cbegin() + static_cast<std::ptrdiff_t>(index), filler);
  }
  return array->at(index);
}

void displace_rival(toml::node& parent, const Section* section, const std::string& key) {
  const Key* const known = section == nullptr ? nullptr : section->find(key);
  if (known == nullptr || !parent.is_table()) return;
  for (const std::string& rival : known->excludes) parent.as_table()->erase(rival);
}

}  // namespace

void apply_override(const std::string& assignment, toml::table& root, const Schema& schema) {
  const Origin origin{"--set " + excerpt(assignment)};
  const std::size_t equals = assignment.find('=');
  const std::string_view text = assignment;
  const std::vector<PathStep> steps =
      parse_path(equals == std::string::npos ? "" : trim(text.substr(0, equals)), origin);
  const toml::table parsed = parse_value(trim(text.substr(equals + 1)), origin);

  const toml::table empty_table;
  const toml::array empty_array;
  toml::node* node = &root;
  std::string section_path;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (const auto* key = std::get_if<std::string>(&steps[i])) {
      displace_rival(*node, schema.find(section_path), *key);
      section_path += (section_path.empty() ? "" : ".") + *key;
    }
    const bool is_last = i + 1 == steps.size();
    const toml::node* filler = &empty_table;
    if (is_last) {
      filler = &parsed.at("value");
    } else if (std::holds_alternative<std::size_t>(steps[i + 1])) {
      filler = &empty_array;
    }
    node = &take_step(*node, steps[i], *filler, is_last, origin);
  }
}

}  // namespace curlew::config

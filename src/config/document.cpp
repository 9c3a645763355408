#include "config/document.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <functional>
#include <sstream>

#include "core/text.hpp"
#include "io/files/plain_text.hpp"

namespace curlew::config {
namespace {

constexpr std::size_t most_bytes = 1 << 24, most_tables = 10'000;
constexpr int deepest = 16;

/// Where the string or the comment that starts here ends.
std::size_t end_of_text(std::string_view text, std::size_t start) {
  const char mark = text[start];
  const std::string closing = mark == '#'                                     ? "\n"
                              : text.substr(start, 3) == std::string(3, mark) ? std::string(3, mark)
                                                                              : std::string(1, mark);
  std::size_t at = start + closing.size();
  while (at < text.size() && text.substr(at, closing.size()) != closing) {
    at += mark == '"' && text[at] == '\\' ? 2 : 1;
  }
  while (closing.size() == 3 && at + 3 < text.size() && text[at + 3] == mark) ++at;  // it may end in quotes
  return at + closing.size() - 1;
}

/// The schema's entry for a key of a table in that section, which may be of a type with keys of its own.
const Key* find_key(const toml::table& table, const std::string& section, std::string_view name,
                    const Schema& schema) {
  for (const std::string& path : {section, section + "." + lower_case(table["type"].value_or(""))}) {
    const Section* const own = schema.find(path);
    if (own == nullptr) continue;
    if (const Key* exact = own->find(std::string(name))) return exact;
    for (const Key& key : own->keys) {
      if (lower_case(key.name) == lower_case(name)) return &key;
    }
  }
  return nullptr;
}

std::string joined(const std::string& path, std::string_view key) {
  return path.empty() ? std::string(key) : fmt::format("{}.{}", path, key);
}

void respell(toml::table& table, const std::string& section, const Schema& schema) {
  std::vector<std::string> names;
  for (const auto& entry : table) names.emplace_back(entry.first.str());
  std::ranges::stable_partition(names, [](const std::string& name) { return lower_case(name) == "type"; });

  for (const std::string& name : names) {
    const Key* const key = find_key(table, section, name, schema);
    if (key == nullptr || (key->name != name && table.contains(key->name))) continue;
    if (key->name != name) {
      table.at(name).visit(
          [&](auto& node) { table.insert(key->name, std::move(node), toml::preserve_source_value_flags); });
      table.erase(name);
    }
    toml::node& node = table.at(key->name);
    for (const std::string& choice : key->choices) {
      if (node.is_string() && lower_case(node.as_string()->get()) == lower_case(choice)) {
        *node.as_string() = choice;
      }
    }
    if (node.is_table()) respell(*node.as_table(), joined(section, key->name), schema);
    for (std::size_t i = 0; node.is_array() && i < node.as_array()->size(); ++i) {
      if (toml::table* item = node.as_array()->at(i).as_table()) {
        respell(*item, joined(section, key->name), schema);
      }
    }
  }
}

toml::table parse_toml(const std::string& text, const std::string& file_name, const Schema& schema) {
  const Origin origin{file_name};
  if (text.starts_with("$MeshFormat")) {
    throw InputError(origin,
                     "this is a mesh, not a case. Write a case that has file = \"...\" under [mesh].");
  }
  if (text.size() > most_bytes) {
    throw InputError(origin, "a case may have 16 MB. Put long lists into files of their own.");
  }
  const std::string plain = io::plain_text(text, file_name, io::TextKind::prose);
  check_nesting(plain, origin);
  try {
    toml::table root = toml::parse(plain, file_name);
    for (const auto& [name, node] : root) {
      if (!node.is_array() || node.as_array()->size() <= most_tables) continue;
      throw InputError(
          origin, fmt::format("a case may have {} of [[{}]]. Use fewer.", most_tables, excerpt(name.str())));
    }
    respell(root, "", schema);
    return root;
  } catch (const toml::parse_error& fault) {
    throw InputError(Origin{fmt::format("{}:{}", file_name, fault.source().begin.line)},
                     fmt::format("this is not valid TOML: {}. Text, formulas and numbers with units go in "
                                 "quotes, and a number is written as 1.5e-3.",
                                 printable(fault.description())));
  }
}

using Visit = std::function<void(const std::string& key, toml::node& value, const Key* description)>;

/// Visits each value that is neither a table nor a list of tables.
void for_each_value(toml::table& table, const std::string& path, const std::string& section,
                    const Schema& schema, const Visit& visit) {
  for (auto&& [name, node] : table) {
    const std::string key = joined(path, name.str());
    if (node.is_table()) {
      for_each_value(*node.as_table(), key, joined(section, name.str()), schema, visit);
    } else if (node.is_array_of_tables()) {
      for (int i = 0; toml::node & item : *node.as_array()) {
        for_each_value(*item.as_table(), fmt::format("{}[{}]", key, i++), joined(section, name.str()), schema,
                       visit);
      }
    } else {
      visit(key, node, find_key(table, section, name.str(), schema));
    }
  }
}

bool is_path(const toml::node& node, const Key* description) {
  return node.is_string() && description != nullptr && description->kind.starts_with("path");
}

/// A normal form, in which 2 equals 2.0, and an item equals a list of that item alone.
std::string canonical_text(const toml::node& node) {
  if (const toml::array* array = node.as_array()) {
    std::vector<std::string> items;
    for (const toml::node& item : *array) items.push_back(canonical_text(item));
    return items.size() == 1 ? items.front() : fmt::format("[{}]", fmt::join(items, ", "));
  }
  if (node.is_number()) return fmt::format("{}", node.value_or(0.0));
  return node.is_string()       ? fmt::format("\"{}\"", node.as_string()->get())
         : node.value_or(false) ? "true"
                                : "false";
}

/// The values that affect the results and differ from their defaults, by key.
std::map<std::string, std::string> values_of(const std::string& text, const Schema& schema) {
  toml::table root = parse_toml(text, "the checkpoint's case", schema);
  std::map<std::string, std::string> values;
  const auto note = [&](const std::string& key, const toml::node& node, const Key* description) {
    if (description != nullptr && description->may_change_on_resume) return;
    const bool is_default =
        description != nullptr && !description->fallback.empty() &&
        canonical_text(node) == canonical_text(toml::parse("value = " + description->fallback).at("value"));
    if (!is_default) values[key] = is_path(node, description) ? "a file" : canonical_text(node);
  };
  for_each_value(root, "", "", schema, note);
  return values;
}

/// toml++ writes 0.52 as 0.52000000000000002. All its strings are in double quotes.
std::string with_shortest_numbers(std::string_view text) {
  std::string result;
  for (bool is_quoted = false; !text.empty();) {
    const std::size_t end = std::max<std::size_t>(1, text.find_first_of(" ,\n\"\\"));
    const std::size_t length = text.front() == '\\' ? 2 : end;
    const std::string_view word = text.substr(0, length);
    text.remove_prefix(word.size());
    if (word == "\"") is_quoted = !is_quoted;
    const std::optional<double> number = is_quoted ? std::nullopt : to_real(word);
    const std::string shortest = number ? fmt::format("{}", *number) : "";
    const bool is_a_float_too = shortest.find_first_of(".e") != std::string::npos;
    result += is_a_float_too && word.find('.') != std::string_view::npos ? shortest : word;
  }
  return result;
}

}  // namespace

void check_nesting(std::string_view text, const Origin& origin) {
  int brackets = 0, dots = 0;
  for (std::size_t at = 0; (at = text.find_first_of("\"'#[]{}.,=\n", at)) < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '\'' || c == '#') at = end_of_text(text, at);
    brackets += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
    dots = c == '.' ? dots + 1 : c == '"' || c == '\'' ? dots : 0;
    if (brackets > deepest || (dots > deepest && text.find_first_of("=]", at) != std::string_view::npos)) {
      throw InputError(
          origin,
          fmt::format(
              "its lists, tables or dotted keys are nested over {} deep. Check the brackets and the quotes.",
              deepest));
    }
  }
}

Document::Document(const std::string& text, const std::filesystem::path& file,
                   const std::vector<std::string>& overrides, const Schema& schema)
    : context_{file.string(), schema},
      root_(std::make_unique<toml::table>(parse_toml(text, context_.file_name, schema))) {
  for (const std::string& assignment : overrides) apply_override(assignment, *root_, schema);
  respell(*root_, "", schema);
  const Value unit = top()["length_unit"];
  context_.length_unit = parse_unit(unit.text(), quantity::length, unit.origin());
}

Document::~Document() = default;

Table Document::top() const { return {Value(*root_, "", context_, nullptr), {""}}; }

void Document::imply(const std::string& key, const std::string& value) {
  apply_override(key + '=' + value, *root_, context_.schema);
  context_.implied.push_back(key);
}

std::map<std::string, std::filesystem::path> Document::anchor_paths() {
  const std::filesystem::path folder = std::filesystem::path(context_.file_name).parent_path();
  std::map<std::string, std::filesystem::path> paths;
  for_each_value(*root_, "", "", context_.schema,
                 [&](const std::string& key, toml::node& node, const Key* description) {
                   if (!is_path(node, description)) return;
                   paths[key] = std::filesystem::current_path() / folder / node.as_string()->get();
                   *node.as_string() = paths[key].string();
                 });
  return paths;
}

std::string Document::as_text() const {
  std::ostringstream text;
  text << toml::toml_formatter(*root_, toml::format_flags::allow_unicode_strings) << '\n';
  return with_shortest_numbers(text.str());
}

std::vector<std::string> changes_between(const std::string& earlier, const std::string& later,
                                         const Schema& schema) {
  std::map<std::string, std::array<std::string, 2>> both;
  for (const auto& [key, value] : values_of(earlier, schema)) both[key][0] = value;
  for (const auto& [key, value] : values_of(later, schema)) both[key][1] = value;

  std::vector<std::string> changes;
  const auto shown = [](const std::string& value) {
    return value.empty() ? "left at its default" : excerpt(value);
  };
  for (const auto& [key, values] : both) {
    if (values[0] != values[1]) {
      changes.push_back(
          fmt::format("{} was {}, and is now {}", excerpt(key), shown(values[0]), shown(values[1])));
    }
  }
  return changes;
}

}  // namespace curlew::config

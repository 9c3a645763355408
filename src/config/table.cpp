#include "config/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <limits>
#include <sstream>

#include "core/constants.hpp"
#include "core/text.hpp"

namespace curlew::config {
namespace {

/// The value on one line, much as the user typed it.
std::string spelled(const toml::node& node) {
  if (const auto* text = node.as_string()) return fmt::format("\"{}\"", text->get());
  if (const auto* number = node.as_floating_point()) return fmt::format("{:#}", number->get());
  if (node.is_table()) return "{...}";
  if (const auto* array = node.as_array()) {
    std::vector<std::string> items;
    for (const toml::node& item : *array) items.push_back(spelled(item));
    return fmt::format("[{}]", fmt::join(items, ", "));
  }
  std::ostringstream text;
  node.visit([&](const auto& value) { text << value; });
  return text.str();
}

const toml::node& default_of(const Key& key, const CaseContext& context) {
  std::shared_ptr<const toml::table>& parsed = context.defaults[&key];
  if (!parsed) parsed = std::make_shared<toml::table>(toml::parse("value = " + key.fallback));
  return parsed->at("value");
}

/// Tells where a misplaced key belongs. Other types of the same `table` are searched first.
std::string proper_place(const std::string& key, const std::string& table, const Schema& schema) {
  std::vector<std::string> headings;
  for (const std::string& start : {table + ".", std::string()}) {
    for (const Section& section : schema.sections) {
      if (!section.path.starts_with(start) || section.find(key) == nullptr) continue;
      headings.push_back(section.path.empty() ? "at the top, above every [table]"
                                              : "under " + section.heading);
    }
    if (!headings.empty()) break;
  }
  return headings.empty() ? "" : fmt::format(" It belongs {}.", listed(headings, "or"));
}

bool is_wavelength(const Value& value) {
  return value.is_text() && has_unit_of(value.text(), quantity::length);
}

}  // namespace

Origin Value::origin() const {
  if (key_.empty()) return {context_->file_name};
  if (std::ranges::count(context_->implied, key_) > 0) {
    return {fmt::format("{}: {}, by default {}", context_->file_name, key_, spelled(*node_))};
  }
  // Otherwise, only what came from the command line has no line.
  const auto line = node_->source().begin.line;
  const std::string place =
      line > 0 ? fmt::format("{}:{}:", context_->file_name, line) : context_->file_name + ", --set";
  if (node_->is_table() || node_->is_array_of_tables()) return {fmt::format("{} {}", place, excerpt(key_))};
  return {fmt::format("{} {} = {}", place, excerpt(key_), excerpt(spelled(*node_)))};
}

bool Value::is_text() const { return node_->is_string(); }
bool Value::is_table() const { return node_->is_table(); }
bool Value::is_list() const { return node_->is_array(); }

std::string Value::text() const {
  if (!is_text()) fail("expected text. Put it in quotes.");
  return node_->as_string()->get();
}

std::int64_t Value::integer(std::int64_t least, std::int64_t most) const {
  // Also takes a float that is whole, such as 1e5.
  const auto value = node_->is_number() ? node_->value<double>() : std::nullopt;
  if (!value || *value != std::floor(*value) || *value < static_cast<double>(least) ||
      *value > static_cast<double>(most)) {
    fail(fmt::format("expected a whole number from {} to {}{}.", least, most,
                     is_text() ? ", without quotes" : ""));
  }
  return static_cast<std::int64_t>(*value);
}

double Value::number() const {
  if (const auto* whole = node_->as_integer()) return static_cast<double>(whole->get());
  if (!node_->is_floating_point()) {
    fail(is_text() ? "expected a number, without quotes or a unit." : "expected a number.");
  }
  const double value = node_->as_floating_point()->get();
  if (!std::isfinite(value)) fail("expected a finite number.");
  return value;
}

double Value::quantity(const Quantity& expected) const {
  if (is_text()) return parse_quantity(text(), expected, origin());
  if (!node_->is_number()) {
    fail(fmt::format("expected {}: a number, or one with its unit in quotes.", expected.name));
  }
  return number() * (expected.dimension == quantity::length.dimension ? context_->length_unit : 1);
}

double Value::positive(const Quantity& expected) const {
  const double value = quantity(expected);
  if (value <= 0) fail(fmt::format("expected {} above 0.", expected.name));
  return value;
}

double Value::angle() const {
  const double radians = quantity(quantity::angle);
  if (!is_text() && std::abs(radians) > 2 * two_pi) {
    fail(R"(a bare number is in radians. Write degrees as in "90 deg".)");
  }
  return radians;
}

double Value::frequency() const {
  return is_wavelength(*this) ? si::c0 / positive(quantity::length) : positive(quantity::frequency);
}

Band Value::band() const {
  const std::vector<Value> ends = list();
  if (ends.size() != 2) fail(R"(expected the lowest and the highest frequency, as in ["1 GHz", "2 GHz"].)");
  Band band{is_wavelength(ends[0]) ? ends[0].frequency() : ends[0].quantity(quantity::frequency),
            ends[1].frequency()};
  if (is_wavelength(ends[0]) && band.low > band.high) std::swap(band.low, band.high);
  if (band.low < 0 || band.low >= band.high) {
    fail("the first frequency must be at least 0, and below the second.");
  }
  return band;
}

GroupName Value::group_name() const {
  if (is_list()) fail("expected one name or number. Put all the faces into one physical group.");
  if (is_text()) return {text(), origin()};
  return {integer(0, std::numeric_limits<int>::max()), origin()};
}

std::vector<GroupName> Value::group_names() const {
  std::vector<GroupName> names;
  for (const Value& item : list()) names.push_back(item.group_name());
  if (names.empty()) fail("the list is empty. Give at least one name or number.");
  return names;
}

std::vector<Formula> Value::three_formulas(const Quantity& expected) const {
  std::vector<Formula> components;
  for (const Value& item : three("formulas")) {
    const bool is_formula = item.is_text() && !is_quantity(item.text());
    components.emplace_back(is_formula ? item.text() : fmt::format("{}", item.quantity(expected)),
                            item.origin());
  }
  return components;
}

Vec3<double> Value::three_numbers() const {
  const std::vector<Value> items = three("numbers");
  return {items[0].number(), items[1].number(), items[2].number()};
}

Vec3<double> Value::direction() const {
  const Vec3<double> given = three_numbers();
  const double length = std::hypot(given.x, given.y, given.z);
  if (!std::isnormal(length)) fail("a direction cannot be zero. Give one such as [0, 0, 1].");
  return 1 / length * given;
}

bool Value::flag() const {
  if (!node_->is_boolean()) fail("expected true or false, without quotes.");
  return node_->as_boolean()->get();
}

std::filesystem::path Value::path() const {
  return std::filesystem::path(context_->file_name).parent_path() / text();
}

std::string Value::result_name() const {
  constexpr std::size_t longest = 200;
  std::string name = text();
  const bool has_bad_character =
      std::ranges::any_of(name, [](char c) { return c == '/' || c == '\\' || is_control(c); });
  if (trim(name).empty() || name.starts_with('.') || has_bad_character || name.size() > longest) {
    fail(
        fmt::format("this names a file, so it must have 1 to {} bytes, no slash or control character, and no "
                    "leading dot. Choose another name.",
                    longest));
  }
  return name;
}

Point Value::point() const {
  const std::vector<Value> items = three("lengths");
  return {items[0].quantity(quantity::length), items[1].quantity(quantity::length),
          items[2].quantity(quantity::length)};
}

int Value::choice() const {
  const std::vector<std::string>& choices = description_->choices;
  const std::string word = is_text() ? text() : "";
  const auto found = std::find(choices.begin(), choices.end(), word);
  if (found == choices.end()) {
    fail(fmt::format("expected {}.{}", listed(enclosed(choices, '"'), "or"), suggestion(word, choices)));
  }
  return static_cast<int>(found - choices.begin());
}

std::vector<Value> Value::list() const {
  const toml::array* const array = node_->as_array();
  if (array == nullptr) return {*this};
  std::vector<Value> items;
  for (const toml::node& item : *array) {
    items.emplace_back(item, fmt::format("{}[{}]", key_, items.size()), *context_, description_);
  }
  return items;
}

std::vector<Value> Value::three(const std::string& what) const {
  std::vector<Value> items = list();
  if (items.size() != 3) fail(fmt::format("expected three {}, as in [x, y, z].", what));
  return items;
}

std::vector<Value> Value::tables() const {
  if (!node_->is_array()) {
    fail(fmt::format("there may be several of these. Write [[{0}]] above each one, or {0}[0] with --set.",
                     key_));
  }
  return list();
}

std::vector<std::pair<std::string, Value>> Value::members() const {
  if (!is_table()) fail("expected a table, as in { length = 16, height = 0.8 }.");
  std::vector<std::pair<std::string, Value>> all;
  for (const auto& [name, node] : *node_->as_table()) {
    all.emplace_back(name.str(), Value(node, fmt::format("{}.{}", key_, name.str()), *context_, nullptr));
  }
  return all;
}

Table::Table(Value value, const std::vector<std::string>& sections)
    : value_(std::move(value)), table_(value_.node_->as_table()) {
  if (table_ == nullptr) {
    value_.fail(fmt::format("expected one table. Write its keys under [{}].", value_.key_));
  }
  for (const std::string& path : sections) {
    if (const Section* section = value_.context_->schema.find(path)) sections_.push_back(section);
  }
  for (const auto& entry : *table_) {
    const std::string key(entry.first.str());
    const Key* const known = description(key);
    if (known == nullptr) refuse_key(key);
    for (const std::string& rival : known->excludes) {
      if (!table_->contains(rival)) continue;
      member(entry.second, key).fail(fmt::format("\"{}\" is given too. Keep only one of them.", rival));
    }
  }
}

Table Table::of_its_type(const Value& value, const std::string& section) {
  // A table without a known type may have misspelt that key, which the keys of all types will then show.
  const std::string named = section + "." + toml::node_view(value.node_)["type"].value_or(std::string());
  if (value.context_->schema.find(named) != nullptr) return {value, {section, named}};
  std::vector<std::string> all_sections;
  for (const Section& each : value.context_->schema.sections) {
    if (each.path.starts_with(section)) all_sections.push_back(each.path);
  }
  const Value type = Table(value, all_sections)["type"];
  type.choice();
  return {value, {section, section + "." + type.text()}};
}

std::optional<Value> Table::find(const std::string& key) const {
  const toml::node* const node = table_->get(key);
  return node == nullptr ? std::nullopt : std::optional(member(*node, key));
}

Value Table::operator[](const std::string& key) const {
  if (const auto value = find(key)) return *value;
  const Key& known = *description(key);
  if (!known.fallback.empty()) return member(default_of(known, *value_.context_), key);
  const std::string other =
      known.excludes.empty() ? "" : " or " + listed(enclosed(known.excludes, '"'), "or");
  const std::string kind = known.choices.empty() ? known.kind : listed(enclosed(known.choices, '"'), "or");
  value_.fail(fmt::format("\"{}\" ({}){} is missing. Add it.", key, kind, other));
}

std::optional<double> Table::find_positive(const std::string& key, const Quantity& expected) const {
  const std::optional<Value> value = find(key);
  return value ? std::optional(value->positive(expected)) : std::nullopt;
}

std::vector<Value> Table::tables(const std::string& key) const {
  const std::optional<Value> value = find(key);
  return value ? value->tables() : std::vector<Value>{};
}

void Table::refuse_any(std::initializer_list<const char*> keys, const std::string& problem) const {
  for (const char* key : keys) {
    if (const auto value = find(key)) value->fail(problem);
  }
}

const Key* Table::description(const std::string& key) const {
  for (const Section* section : sections_) {
    if (const Key* found = section->find(key)) return found;
  }
  return nullptr;
}

Value Table::member(const toml::node& node, const std::string& key) const {
  return {node, value_.key_.empty() ? key : value_.key_ + "." + key, *value_.context_, description(key)};
}

void Table::refuse_key(const std::string& key) const {
  std::vector<std::string> known;
  for (const Section* section : sections_) {
    for (const Key& entry : section->keys) known.push_back(entry.name);
  }
  const std::string place = proper_place(key, sections_.front()->path, value_.context_->schema);
  member(table_->at(key), key)
      .fail(fmt::format("unknown key \"{}\".{} The keys here are {}.", excerpt(key),
                        place.empty() ? suggestion(key, known) : place, listed(known, "and")));
}

}  // namespace curlew::config

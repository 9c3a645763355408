// Typed, checked access to a parsed case. Every error names the file, the line, the key and the value.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/schema.hpp"
#include "core/band.hpp"
#include "core/formula.hpp"
#include "core/group_name.hpp"
#include "core/units.hpp"

// toml++ is slow to compile, and every feature includes this header.
// clang-format off
namespace toml::inline v3 {
class node;   // NOLINT(readability-identifier-naming)
class table;  // NOLINT(readability-identifier-naming)
}  // namespace toml::inline v3
// clang-format on

namespace curlew::config {

/// What all the values of one case share.
struct CaseContext {
  std::string file_name;
  const Schema& schema;
  double length_unit = 1;
  mutable std::map<const Key*, std::shared_ptr<const toml::table>> defaults;  ///< parsed on first use
  std::vector<std::string> implied;  ///< the keys that the program has filled in
};

class Value {
 public:
  Value(const toml::node& node, std::string key, const CaseContext& context, const Key* description)
      : node_(&node), key_(std::move(key)), context_(&context), description_(description) {}

  Origin origin() const;
  [[noreturn]] void fail(const std::string& problem) const { throw InputError(origin(), problem); }

  bool is_text() const;
  bool is_table() const;
  bool is_list() const;

  std::string text() const;
  std::int64_t integer(std::int64_t least, std::int64_t most) const;
  double number() const;
  /// In SI. A bare length is in the case's length unit.
  double quantity(const Quantity& expected) const;
  double positive(const Quantity& expected) const;
  Point point() const;
  Vec3<double> three_numbers() const;
  /// Three numbers, scaled to a length of 1.
  Vec3<double> direction() const;
  bool flag() const;
  /// Relative to the case file.
  std::filesystem::path path() const;
  /// A name for a file in the output folder.
  std::string result_name() const;
  /// In Hz. A length with its unit stands for that wavelength in vacuum.
  /// In radians. A bare number beyond two turns is refused, since it was meant in degrees.
  double angle() const;
  double frequency() const;
  Band band() const;
  GroupName group_name() const;
  std::vector<GroupName> group_names() const;
  /// Each is a formula, a number, or a number with its unit.
  std::vector<Formula> three_formulas(const Quantity& expected) const;
  /// The value's index among the key's choices.
  int choice() const;

  /// A single value counts as a list of one.
  std::vector<Value> list() const;
  /// `what` names the items: "lengths".
  std::vector<Value> three(const std::string& what) const;
  std::vector<Value> tables() const;
  /// The entries of a table whose keys are the user's own.
  std::vector<std::pair<std::string, Value>> members() const;

 private:
  friend class Table;

  const toml::node* node_;
  std::string key_;
  const CaseContext* context_;
  const Key* description_;
};

class Table {
 public:
  /// Refuses any key that none of the schema's `sections` has.
  Table(Value value, const std::vector<std::string>& sections);
  /// A table whose `type` says which keys it may have, beside those of `section`.
  static Table of_its_type(const Value& value, const std::string& section);

  Origin origin() const { return value_.origin(); }

  /// The value, if the case gives one.
  std::optional<Value> find(const std::string& key) const;
  /// The value, or else the default, or else an error.
  Value operator[](const std::string& key) const;
  /// Whether this kind of table has such a key.
  bool takes(const std::string& key) const { return description(key) != nullptr; }
  /// A quantity above 0, if the case gives it.
  std::optional<double> find_positive(const std::string& key, const Quantity& expected) const;
  /// The tables of a [[list]], which may be absent.
  std::vector<Value> tables(const std::string& key) const;
  /// Throws an InputError if the case gives any of these.
  void refuse_any(std::initializer_list<const char*> keys, const std::string& problem) const;
  double length_unit() const { return value_.context_->length_unit; }

 private:
  const Key* description(const std::string& key) const;
  Value member(const toml::node& node, const std::string& key) const;
  [[noreturn]] void refuse_key(const std::string& key) const;

  Value value_;
  const toml::table* table_;
  std::vector<const Section*> sections_;
};

}  // namespace curlew::config

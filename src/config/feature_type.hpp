// A feature describes itself: its name, its keys with their help, and how to read them.
#pragma once

#include <functional>

#include "config/table.hpp"

namespace curlew::config {

/// One value of a table's `type`, such as "dipole" under [[source]].
template <class Product, class... Context>
struct FeatureType {
  std::string name;
  std::string help;
  std::vector<Key> keys;  ///< in addition to those that all types of its table have
  std::function<Product(const Table&, const Context&...)> read;
};

/// The section of a table with a key `type`, followed by a section for each type.
template <class Type>
std::vector<Section> sections_of(const Section& table, const std::vector<Type>& types) {
  std::vector<Section> all{table};
  Key choice{"type", "", "One of the types that follow."};
  for (const Type& type : types) {
    choice.choices.push_back(type.name);
    all.push_back(
        {table.path + "." + type.name, table.heading + " of type " + type.name, type.help, type.keys});
  }
  all.front().keys.insert(all.front().keys.begin(), choice);
  return all;
}

template <class Type>
const Type& type_of(const Table& table, const std::vector<Type>& types) {
  return types.at(table["type"].choice());
}

}  // namespace curlew::config

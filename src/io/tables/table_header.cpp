#include "io/tables/table_header.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace curlew::io {

TableHeader::TableHeader(std::vector<ColumnHeading> headings, Origin origin)
    : headings_(std::move(headings)), origin_(std::move(origin)) {
  for (const ColumnHeading& column : headings_) names_.push_back(column.text);
}

std::optional<std::size_t> TableHeader::find_one(
    std::string_view name, const std::function<bool(const ColumnHeading&)>& test) const {
  const std::vector<ColumnHeading>& columns = headings_;
  const auto first = std::find_if(columns.begin(), columns.end(), test);
  if (first == columns.end()) return std::nullopt;
  if (const auto second = std::find_if(first + 1, columns.end(), test); second != columns.end()) {
    throw InputError(origin_, fmt::format(R"({} is there twice, as "{}" and "{}". Keep one.)", name,
                                          excerpt(first->text), excerpt(second->text)));
  }
  return found_.emplace_back(first - columns.begin());
}

std::optional<TableColumn> TableHeader::find(std::string_view name) const {
  const std::optional<std::size_t> index = find_one(
      name, [&](const ColumnHeading& column) { return column.is_named(name) && column.unit.empty(); });
  return index ? std::optional(TableColumn{*index, 1}) : std::nullopt;
}

std::optional<TableColumn> TableHeader::find(std::string_view name, const Quantity& kind) const {
  std::optional<std::size_t> index = find_one(name, [&](const ColumnHeading& column) {
    return column.is_named(name) && has_unit_of(column.unit, kind);
  });
  std::string unit = index ? headings_[*index].unit : "";
  // A column with the right name and a wrong unit must give an error, not be skipped.
  for (std::size_t i = 0; i < names_.size() && !index; ++i) {
    const ColumnHeading& column = headings_[i];
    const bool has_an_ending =
        column.unit.empty() && lower_case(column.name).starts_with(fmt::format("{}_", name));
    if (!column.is_named(name) && !has_an_ending) continue;
    index = i;
    unit = has_an_ending ? column.name.substr(name.size() + 1) : column.unit;
  }
  if (!index) return std::nullopt;
  if (std::ranges::count(found_, *index) == 0) found_.push_back(*index);
  if (unit.empty()) {
    throw InputError(
        origin_, fmt::format("the column \"{0}\" has no unit. Name it {0}_ and then one such as {1}.", name,
                             kind.some_units));
  }
  const Origin origin{fmt::format("{}: the column \"{}\"", origin_.text, excerpt(names_[*index]))};
  return TableColumn{*index, parse_unit(unit, kind, origin)};
}

void TableHeader::pass_over(std::string_view name) const {
  if (!find(name)) return;
  passed_over_.push_back(found_.back());
  found_.pop_back();
}

std::vector<std::string> TableHeader::unread_columns() const {
  std::vector<std::string> unread;
  for (std::size_t index = 0; index < names_.size(); ++index) {
    if (!headings_[index].name.empty() &&
        std::ranges::count(found_, index) + std::ranges::count(passed_over_, index) == 0) {
      unread.push_back(excerpt(names_[index]));
    }
  }
  return unread;
}

TableColumn TableHeader::require(std::string_view name) const {
  if (const auto column = find(name)) return *column;
  throw InputError(origin_, fmt::format("the header has no column \"{}\". Add it.", name));
}

TableColumn TableHeader::require(std::string_view name, const Quantity& kind) const {
  if (const auto column = find(name, kind)) return *column;
  throw InputError(
      origin_,
      fmt::format("the header has no column for {0}. Add one named {0}_ and then a unit such as {1}.", name,
                  kind.some_units));
}

std::array<TableColumn, 3> TableHeader::require_vector(const std::string& before, const std::string& after,
                                                       const Quantity& kind) const {
  return {require(before + "x" + after, kind), require(before + "y" + after, kind),
          require(before + "z" + after, kind)};
}

}  // namespace curlew::io

#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "core/units.hpp"
#include "io/tables/column_heading.hpp"

namespace curlew::io {

struct TableColumn {
  std::size_t index;
  double unit;  ///< the factor to SI, or to eV
};

/// Finds the columns of a table, in text or binary, by their names and units.
class TableHeader {
 public:
  /// The headings as they are written.
  const std::vector<std::string>& names() const { return names_; }

  /// Finds a column without a unit.
  std::optional<TableColumn> find(std::string_view name) const;
  std::optional<TableColumn> find(std::string_view name, const Quantity& kind) const;
  TableColumn require(std::string_view name) const;
  TableColumn require(std::string_view name, const Quantity& kind) const;

  /// The columns for x, y and z, with something before or after each letter.
  std::array<TableColumn, 3> require_vector(const std::string& before, const std::string& after,
                                            const Quantity& kind) const;

  /// Marks a column as known, although nothing will read it.
  void pass_over(std::string_view name) const;
  /// The names of the columns that nothing has looked for.
  std::vector<std::string> unread_columns() const;

 protected:
  /// Errors point at `origin`.
  TableHeader(std::vector<ColumnHeading> headings, Origin origin);

  /// The columns that a reader has looked for, and will read.
  const std::vector<std::size_t>& found() const { return found_; }

 private:
  /// Finds the column that passes the test, and marks it as read. Throws if two do.
  std::optional<std::size_t> find_one(std::string_view name,
                                      const std::function<bool(const ColumnHeading&)>& test) const;

  std::vector<ColumnHeading> headings_;
  Origin origin_;
  std::vector<std::string> names_;
  mutable std::vector<std::size_t> found_, passed_over_;
};

}  // namespace curlew::io

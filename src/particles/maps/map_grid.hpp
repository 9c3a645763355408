#pragma once

#include "core/log.hpp"
#include "particles/maps/map_table.hpp"
#include "particles/maps/map_view.hpp"

namespace curlew::particles {

/// Vectors on the nodes of a rectilinear grid, [x][y][z]. Those that are missing are NaN.
struct MapGrid {
  std::array<std::vector<double>, 3> axes;  ///< ascending
  std::vector<Vec3<double>> values;

  /// Adds the mirror image in a plane that lies at or beyond either end of the axis. Components that change
  /// sign are set to 0 on the plane.
  void unfold(int axis, double position, const std::array<bool, 3>& flips, const Origin& origin);

  bool is_even(int axis) const;
  bool has_gaps() const;
  /// The interior nodes of an axis at which the field has a kink. On a finely sampled axis only hard edges
  /// count: sharp kinks over half of a layer, or over most of the part in which the field changes.
  std::vector<double> creases(int axis) const;

  /// `nodes` points at a copy of the axis's nodes, which is used if they are not uniform.
  template <class T>
  MapAxis<T> axis_view(int axis, const T* nodes) const {
    const std::vector<double>& own = axes[axis];
    const double steps = static_cast<double>(own.size()) - 1;
    return {static_cast<int>(own.size()), static_cast<T>(own.front()), static_cast<T>(own.back()),
            static_cast<T>(steps > 0 ? steps / (own.back() - own.front()) : 0),
            is_even(axis) ? nullptr : nodes};
  }
};

/// A column for each axis or component, or -1 for none.
using ThreeColumns = std::array<int, 3>;

/// Assigns a table's rows to the nodes of the grid that their coordinates form, in the file's units.
class RowPlaces {
 public:
  /// Throws an InputError if the rows form no grid. The table must outlive this.
  RowPlaces(const MapTable& table, const ThreeColumns& coordinates);

  /// Nodes without a row are 0 if the file states its grid. Throws an InputError if two rows for one node
  /// differ.
  MapGrid grid_of(const ThreeColumns& components) const;
  /// Counts the nodes that have no row, or a NaN in one of the columns.
  std::int64_t missing_nodes(const std::vector<ThreeColumns>& components) const;

 private:
  const MapTable* table_;
  std::array<std::vector<double>, 3> axes_;
  std::vector<std::int64_t> nodes_;  // the node of each row
  std::int64_t node_count_ = 1;
};

}  // namespace curlew::particles

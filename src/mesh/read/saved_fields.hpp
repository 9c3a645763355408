#pragma once

#include <atomic>

#include "core/box_tree.hpp"
#include "core/eh.hpp"
#include "element/shape.hpp"
#include "mesh/read/saved_frames.hpp"
#include "parallel/communicator.hpp"

namespace curlew::mesh {

/// The fields of an earlier run, on whatever mesh and at whatever order that had.
class SavedFields {
 public:
  struct Cell {
    element::CurvedShape nodes;
    bool is_curved;
    std::vector<EH<double>> fields;  ///< [suffix][lattice node]

    element::Shape shape() const { return {nodes.corners(), is_curved ? &nodes : nullptr}; }
    friend void serialize(auto& archive, Cell& own) { archive(own.nodes, own.is_curved, own.fields); }
  };

  /// Reads E and H with each suffix. It keeps only the cells near `wanted`, so that a rank holds little more
  /// than its share.
  SavedFields(const SavedFrame& frame, const Bounds& wanted, const std::vector<std::string>& suffixes = {""});

  /// Collective. Reads E and H, with each piece read by one rank, which sends its cells to the others.
  SavedFields(const SavedFrame& frame, const Bounds& wanted, const parallel::Communicator& ranks);

  const std::vector<Cell>& cells() const { return cells_; }

  /// The fields in SI at `point`, from the polynomial of the cell that holds `just_inside`. Just outside the
  /// old mesh, it extrapolates from the nearest cell. Further out, it throws an InputError.
  EH<double> at(const Point& point, const Point& just_inside, std::size_t suffix = 0) const;

  const std::optional<double>& time() const { return time_; }
  /// The farthest that `at` has extrapolated beyond a cell, as a fraction of the cell's height.
  double overshoot_so_far() const { return overshoot_; }

 private:
  void index_cells();

  Origin origin_;
  std::vector<Cell> cells_;
  BoxTree tree_;
  std::optional<double> time_;
  mutable std::atomic<double> overshoot_ = 0;
};

}  // namespace curlew::mesh

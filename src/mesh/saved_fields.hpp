#pragma once

#include <atomic>

#include "core/box_tree.hpp"
#include "core/eh.hpp"
#include "element/shape.hpp"
#include "mesh/saved_frames.hpp"
#include "parallel/communicator.hpp"

namespace curlew {

/// The fields of an earlier run, on whatever mesh and at whatever order that had.
class SavedFields {
 public:
  struct Cell {
    CurvedShape nodes;
    bool is_curved;
    std::vector<EH<double>> fields;  ///< on the lattice, suffix after suffix

    Shape shape() const { return {nodes.corners(), is_curved ? &nodes : nullptr}; }
    void visit(auto& archive) { archive(nodes, is_curved, fields); }
  };

  /// Keeps only the cells that come near `wanted`, so a rank holds little more than its share.
  /// It reads E and H with each suffix.
  SavedFields(const SavedFrame& frame, const Bounds& wanted, const std::vector<std::string>& suffixes = {""});

  /// The same for E and H, but each piece is read by one rank, which hands its cells on. All must call it.
  SavedFields(const SavedFrame& frame, const Bounds& wanted, const Communicator& ranks);

  const std::vector<Cell>& cells() const { return cells_; }

  /// The fields in SI at `point`, by the polynomial of the cell that holds `just_inside`. A little beyond the
  /// old mesh, the nearest cell's is carried on. Further out, it throws an InputError.
  EH<double> at(const Point& point, const Point& just_inside, std::size_t suffix = 0) const;

  const std::optional<double>& time() const { return time_; }
  /// The farthest that `at` has carried a polynomial beyond its cell, as a share of the cell's height.
  double overshoot_so_far() const { return overshoot_; }

 private:
  void index_cells();

  Origin origin_;
  std::vector<Cell> cells_;
  BoxTree tree_;
  std::optional<double> time_;
  mutable std::atomic<double> overshoot_ = 0;
};

}  // namespace curlew

#pragma once

#include "core/box_tree.hpp"
#include "core/eh.hpp"
#include "element/shape.hpp"
#include "mesh/saved_frames.hpp"

namespace curlew {

/// The fields of an earlier run, on whatever mesh and at whatever order that had.
class SavedFields {
 public:
  /// Keeps only the cells that come near `wanted`, so a rank holds little more than its share.
  SavedFields(const SavedFrame& frame, const Bounds& wanted);

  /// The fields in SI at `point`, by the polynomial of the cell that holds `just_inside`. A little beyond the
  /// old mesh, the nearest cell's is carried on. Further out, it throws an InputError.
  EH<double> at(const Point& point, const Point& just_inside) const;

 private:
  struct Cell {
    CurvedShape nodes;
    bool is_curved;
    std::vector<EH<double>> fields;  // on the lattice

    Shape shape() const { return {nodes.corners(), is_curved ? &nodes : nullptr}; }
  };

  void read_piece(const std::filesystem::path& file, const Bounds& wanted);

  Origin origin_;
  std::vector<Cell> cells_;
  BoxTree tree_;
};

}  // namespace curlew

#pragma once

#include <array>
#include <cstdint>

#include "element/node_counts.hpp"
#include "physics/operator_view.hpp"

namespace curlew::kernels::cpu {

/// OperatorView::face_nodes, as offsets into an element's values. Each column is packed into one 64-bit word,
/// so that each SIMD lane can select its row with a shift.
class FaceOffsets {
 public:
  FaceOffsets(const std::uint8_t* face_nodes, int count) {
    for (int row = 0; row < rows; ++row) {
      for (int i = 0; i < count; ++i) {
        columns_[i] |= std::uint64_t{face_nodes[row * count + i]} * field_components << shift_for(row);
      }
    }
  }

  static std::uint64_t shift_for(int row) { return bits * static_cast<std::uint64_t>(row); }
  std::uint64_t column(int i) const { return columns_[i]; }
  static std::uint64_t offset(std::uint64_t column, std::uint64_t shift) {
    return (column >> shift) % (1 << bits);
  }

 private:
  static constexpr int rows = OperatorView<float>::face_node_rows;
  static constexpr int bits = 64 / rows;
  static_assert(field_components * element::nodes_per_element(element::highest_order) <= 1 << bits);

  std::array<std::uint64_t, element::nodes_per_face(element::highest_order)> columns_{};
};

}  // namespace curlew::kernels::cpu

#include "cuda/operator_tables.hpp"

namespace curlew::kernels::gpu {
namespace {

/// Appends an operator's MMA fragments. Lane 4 g + slot gets `entry(row, column_block, slot, half)`.
template <class Stored, class Entry>
void append(std::vector<Stored>& fragments, int column_blocks, int output_blocks, const Entry& entry) {
  for (int i = 0; i < column_blocks * output_blocks * warp_size; ++i) {
    const int lane = i % warp_size;
    const int output_block = i / warp_size % output_blocks;
    // The hardware hands output columns 2 t and 2 t + 1 to slot t, which wants nodes t and t + 4.
    const int output = lane / 4;
    const int row = output_block * node_block + output / 2 + 4 * (output % 2);
    Stored& fragment = fragments.emplace_back();
    for (int half = 0; half < 2; ++half) {
      fragment.set(half, entry(row, i / warp_size / output_blocks, lane % 4, half));
    }
  }
}

auto entries_of(const Matrix& matrix) {
  return [&matrix](int row, int block, int slot, int half) {
    return matrix.padded(row, block * node_block + 4 * half + slot);
  };
}

template <class Stored>
std::vector<std::byte> in_lane_order(const element::ReferenceElement& element, const FusedPlan& plan) {
  std::vector<Stored> fragments;
  append(fragments, 3 * plan.curl_steps(), plan.output_blocks(), [&](int row, int block, int slot, int half) {
    return entries_of(element.derivative(block % 3))(row, block / 3, slot, half);
  });
  append(fragments, plan.lift_steps(), plan.output_blocks(), [&](int row, int block, int face, int half) {
    const int node = 2 * block + half;
    return node < plan.face_nodes() ? element.lift().padded(row, face * plan.face_nodes() + node) : 0;
  });
  append(fragments, plan.point_steps(), plan.output_blocks(), entries_of(element.from_quadrature()));
  append(fragments, plan.curl_steps(), plan.point_blocks(), entries_of(element.to_quadrature()));
  const std::span bytes = std::as_bytes(std::span(fragments));
  return {bytes.begin(), bytes.end()};
}

}  // namespace

std::vector<std::byte> operator_fragments(const element::ReferenceElement& element, const FusedPlan& plan) {
  if (plan.tuning.packs_operators) return in_lane_order<PackedFragment>(element, plan);
  return plan.real_bytes == sizeof(float) ? in_lane_order<OperatorFragment<float>>(element, plan)
                                          : in_lane_order<OperatorFragment<double>>(element, plan);
}

}  // namespace curlew::kernels::gpu

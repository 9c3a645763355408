#include "cuda/operator_tables.hpp"

#include <cuda_fp16.h>

#include <algorithm>

namespace curlew::kernels::gpu {
namespace {

template <class Stored>
void set(Stored& fragment, const auto& operand) {
  for (int i = 0; i < 2; ++i) fragment.set(i, operand(i));
}

void set(HalfFragment& fragment, const auto& operand) {
  for (int i = 0; i < 4; ++i) {
    const double value = HalfFragment::scale * operand(i);
    const __half high = __double2half(value), low = __double2half(value - __half2float(high));
    fragment.high[i / 2] |= std::uint32_t{static_cast<__half_raw>(high).x} << 16 * (i % 2);
    fragment.low[i / 2] |= std::uint32_t{static_cast<__half_raw>(low).x} << 16 * (i % 2);
  }
}

/// Appends an operator's MMA fragments, as [step][part][output block][lane]. Lane 4 g + slot multiplies its
/// i-th operand by `entry(row, part, slot, i)`.
template <class Stored>
void append(std::vector<std::byte>& bytes, int steps, int parts, int output_blocks, const auto& entry) {
  constexpr int operands_per_step = std::is_same_v<Stored, HalfFragment> ? 4 : 2;
  std::vector<Stored> fragments(steps * parts * output_blocks * warp_size);
  for (int index = 0; Stored & fragment : fragments) {
    const int lane = index % warp_size, output_block = index / warp_size % output_blocks;
    const int column_block = index++ / warp_size / output_blocks;
    // The hardware hands output columns 2 t and 2 t + 1 to slot t, which wants nodes t and t + 4.
    const int output = lane / 4;
    const int row = output_block * node_block + output / 2 + 4 * (output % 2);
    set(fragment, [&](int i) {
      return entry(row, column_block % parts, lane % 4, column_block / parts * operands_per_step + i);
    });
  }
  std::ranges::copy(std::as_bytes(std::span(fragments)), std::back_inserter(bytes));
}

auto entries_of(const Matrix& matrix) {
  return [&matrix](int row, int /*part*/, int slot, int i) { return matrix.padded(row, 4 * i + slot); };
}

template <class Stored>
void append_curl_and_lift(std::vector<std::byte>& bytes, const element::ReferenceElement& element,
                          const FusedPlan& plan, int curl_steps, int lift_steps) {
  append<Stored>(bytes, curl_steps, 3, plan.output_blocks(), [&](int row, int axis, int slot, int i) {
    return element.derivative(axis).padded(row, 4 * i + slot);
  });
  append<Stored>(bytes, lift_steps, 1, plan.output_blocks(), [&](int row, int /*part*/, int face, int node) {
    return node < plan.face_nodes() ? element.lift().padded(row, face * plan.face_nodes() + node) : 0;
  });
}

template <class Stored>
std::vector<std::byte> in_lane_order(const element::ReferenceElement& element, const FusedPlan& plan) {
  std::vector<std::byte> bytes;
  if (plan.is_in_halves()) {
    append_curl_and_lift<HalfFragment>(bytes, element, plan, plan.half_curl_steps(), plan.half_lift_steps());
  } else {
    append_curl_and_lift<Stored>(bytes, element, plan, plan.curl_steps(), plan.lift_steps());
  }
  append<Stored>(bytes, plan.point_steps(), 1, plan.output_blocks(), entries_of(element.from_quadrature()));
  append<Stored>(bytes, plan.curl_steps(), 1, plan.point_blocks(), entries_of(element.to_quadrature()));
  return bytes;
}

}  // namespace

std::vector<std::byte> operator_fragments(const element::ReferenceElement& element, const FusedPlan& plan) {
  if (plan.tuning.packs_operators) return in_lane_order<PackedFragment>(element, plan);
  return plan.real_bytes == sizeof(float) ? in_lane_order<OperatorFragment<float>>(element, plan)
                                          : in_lane_order<OperatorFragment<double>>(element, plan);
}

}  // namespace curlew::kernels::gpu

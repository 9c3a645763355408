#pragma once

#include <array>

namespace curlew::element {

inline constexpr int lowest_order = 1;
inline constexpr int highest_order = 8;

constexpr int nodes_per_element(int order) { return (order + 1) * (order + 2) * (order + 3) / 6; }
constexpr int nodes_per_face(int order) { return (order + 1) * (order + 2) / 2; }
constexpr int quadrature_points(int order) { return std::array{4, 14, 24, 46, 79, 123, 181, 251}[order - 1]; }

}  // namespace curlew::element
